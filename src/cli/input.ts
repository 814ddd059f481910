import fs from 'node:fs';
import { InputError } from '../state/errors.ts';
import { decode, statOf } from '../state/files.ts';

/** A file's text, or stdin's for `-`. It stops reading as soon as `limit` bytes are passed. */
export async function readInput(source: string, limit: number, tooLong: string): Promise<string> {
  if (source !== '-' && (statOf(source)?.isDirectory() ?? true))
    throw new InputError(`There is no file ${source}. Check the path.`);
  const stream: AsyncIterable<Buffer> = source === '-' ? process.stdin : fs.createReadStream(source);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > limit) throw new InputError(tooLong);
    chunks.push(chunk);
  }
  return decode(Buffer.concat(chunks), source === '-' ? 'stdin' : source);
}
