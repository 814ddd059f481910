import fs from 'node:fs';
import { ifPresent, MB, withFile } from '../state/files.ts';

const NEWLINE = 10;
const chunk = Buffer.alloc(MB / 4);

/** Reads a growing file line by line, in bounded memory. Of a line over `longest` bytes, only the start is kept. */
export class LineReader {
  readonly #file: string;
  readonly #longest: number;
  #parts: Buffer[] = [];
  #held = 0;
  /** Bytes read so far. */
  offset = 0;

  constructor(file: string, longest: number) {
    this.#file = file;
    this.#longest = longest;
  }

  /** The whole lines in the next piece of the file, or nothing at its end. */
  next(): string[] | undefined {
    const length = ifPresent(() =>
      withFile(this.#file, (file) => fs.readSync(file, chunk, 0, chunk.length, this.offset)),
    );
    if (!length) return undefined;
    this.offset += length;
    const data = chunk.subarray(0, length);
    const first = data.indexOf(NEWLINE);
    const last = data.lastIndexOf(NEWLINE);
    this.#hold(first === -1 ? data : data.subarray(0, first));
    if (first === -1) return [];
    const lines = [this.#release()].concat(last > first ? data.toString('utf8', first + 1, last).split('\n') : []);
    this.#hold(data.subarray(last + 1));
    return lines;
  }

  /** The last line, when the file ended without a newline. */
  rest(): string[] {
    return this.#held > 0 ? [this.#release()] : [];
  }

  #hold(part: Buffer): void {
    const kept = part.subarray(0, this.#longest - this.#held);
    if (kept.length > 0) this.#parts.push(Buffer.from(kept));
    this.#held += kept.length;
  }

  #release(): string {
    const line = Buffer.concat(this.#parts).toString('utf8');
    this.#parts = [];
    this.#held = 0;
    return line;
  }
}
