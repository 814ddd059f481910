import fs from 'node:fs';
import { InputError } from '../state/errors.ts';
import { decode, readAtMost, statOf } from '../state/files.ts';

/** A file's text, or stdin's for `-`. It stops reading as soon as `limit` bytes are passed. */
export async function readInput(source: string, limit: number, tooLong: string): Promise<string> {
  if (source !== '-' && (statOf(source)?.isDirectory() ?? true))
    throw new InputError(`There is no file ${source}. Check the path.`);
  const stream: AsyncIterable<Buffer> = source === '-' ? process.stdin : fs.createReadStream(source);
  return decode(await readAtMost(stream, limit, tooLong), source === '-' ? 'stdin' : source);
}

export const isAttended = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);
