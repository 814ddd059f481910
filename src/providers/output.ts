import { setImmediate as breathe } from 'node:timers/promises';
import { MB } from '../state/files.ts';
import { plain } from '../text/plain.ts';
import type { Dialect } from './adapter.ts';
import type { ProviderEvent } from './events.ts';
import { Json } from './json.ts';
import { LineReader } from './lines.ts';

/** An attempt's two log files, read as events while they grow. */
export class Output {
  readonly #dialect: Dialect;
  readonly #stdout: LineReader;
  readonly #stderr: LineReader;

  constructor(dialect: Dialect, files: { stdout: string; stderr: string }) {
    this.#dialect = dialect;
    // An event must be read whole, and Gemini echoes the prompt in one.
    this.#stdout = new LineReader(files.stdout, dialect.event ? 12 * MB : MB);
    this.#stderr = new LineReader(files.stderr, 8000);
  }

  get bytesRead(): number {
    return this.#stdout.offset + this.#stderr.offset;
  }

  /** Passes on what is new. With `ended`, that includes a last line with no newline. */
  async read(take: (event: ProviderEvent) => void, { ended = false, upTo = Infinity } = {}): Promise<void> {
    const drain = async (reader: LineReader, parse: (line: string) => ProviderEvent[]): Promise<void> => {
      for (let lines = reader.next(); lines; lines = this.bytesRead < upTo ? reader.next() : undefined) {
        for (const line of lines) parse(line).forEach(take);
        await breathe();
      }
      if (ended) reader.rest().flatMap(parse).forEach(take);
    };
    await drain(this.#stdout, (line) => this.#parseStdout(line));
    await drain(this.#stderr, (line) => {
      const text = plain(line.trimEnd());
      return text ? (this.#dialect.stderr?.(text) ?? [{ type: 'line', text }]) : [];
    });
  }

  #parseStdout(line: string): ProviderEvent[] {
    if (!this.#dialect.event) return [{ type: 'text', text: `${line}\n`, fragment: true }];
    const json = Json.parse(line);
    if (json) return this.#dialect.event(json);
    // An event that was cut short may hold the prompt or a tool's output, so it is not the CLI's own line.
    return line.trim() && !line.startsWith('{"')
      ? [{ type: 'line', text: plain(line.slice(0, 8000).trimEnd()), onStdout: true }]
      : [];
  }
}
