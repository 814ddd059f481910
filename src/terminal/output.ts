// Setting up Node's stdout and stderr would add about a tenth to the time of `start`. So until the streams are opened,
// text goes straight to the descriptor.
import fs from 'node:fs';
import { errorCode } from '../state/errors.ts';

export type Output = 'stdout' | 'stderr';

const DESCRIPTORS = { stdout: 1, stderr: 2 };

let streams: NodeJS.WriteStream[] = [];

/** Call it before anything else writes to `process.stdout` or `process.stderr`, so that text stays in order. */
export function openStreams(): void {
  if (streams.length > 0) return;
  streams = [process.stdout, process.stderr];
  // `agents logs … | head` closes the pipe early.
  for (const stream of streams) stream.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? 0 : 1));
}

export function write(output: Output, text: string): void {
  let rest = Buffer.from(text);
  try {
    if (streams.length === 0) rest = rest.subarray(fs.writeSync(DESCRIPTORS[output], rest));
  } catch {
    // The pipe is full or closed, and the stream deals with both.
  }
  if (rest.length === 0) return;
  openStreams();
  process[output].write(rest);
}

export async function flush(): Promise<void> {
  for (const stream of streams) await new Promise((resolve) => stream.write('', resolve));
}

export const inColour = (output: Output): boolean =>
  (streams.length > 0 || fs.fstatSync(DESCRIPTORS[output]).isCharacterDevice()) &&
  Boolean(process[output].isTTY && process[output].hasColors());
