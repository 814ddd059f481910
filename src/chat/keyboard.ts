import readline from 'node:readline';
import { PassThrough } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { Pastes } from './paste.ts';

const CTRL_C = '\x03';
const LONE_KEY = new RegExp(`(\r\n|[\r\n\t${CTRL_C}])`);

export interface Input {
  /** The next message, or nothing at the end of the input. */
  read(prompt: string): Promise<string | undefined>;
  lend(use: () => Promise<void>): Promise<void>;
  close(): void;
}

interface KeyboardOptions {
  history: string[];
  complete(line: string): [string[], string];
  /** Ctrl-C, while no line is being read. */
  interrupt(): void;
}

/** The terminal stays raw during a turn, so that what is typed ahead waits for the next prompt and spoils no answer. */
export class Keyboard implements Input {
  readonly #options: KeyboardOptions;
  readonly #pastes = new Pastes();
  readonly #decoder = new StringDecoder();
  #history: string[];
  #typed: string[] = [];
  #editor?: { input: PassThrough; lines: readline.Interface };
  #ended = false;

  constructor(options: KeyboardOptions) {
    this.#options = options;
    this.#history = options.history.map((text) => this.#pastes.label(text));
    process.stdin.once('end', () => {
      this.#ended = true;
      this.#editor?.lines.close();
    });
    this.#open();
  }

  read(prompt: string): Promise<string | undefined> {
    if (this.#ended) return Promise.resolve(undefined);
    const input = new PassThrough();
    const lines = readline.createInterface({
      input,
      output: process.stdout,
      terminal: true,
      prompt,
      history: this.#history,
      historySize: 500,
      removeHistoryDuplicates: true,
      completer: (line: string) => this.#options.complete(line),
    });
    return new Promise((resolve) => {
      let message: string | undefined;
      const send = (text: string): void => {
        message = text;
        lines.close();
      };
      lines.on('line', (line) => send(this.#pastes.expand(line)));
      lines.on('history', (history) => {
        this.#history = history;
      });
      lines.on('SIGINT', () => {
        const hint = lines.line ? '' : 'To leave, type /quit or press Ctrl-D.\n';
        lines.write(null, { ctrl: true, name: 'e' });
        process.stdout.write(`^C\n${hint}`);
        send('');
      });
      lines.on('SIGTSTP', () => {
        this.close();
        process.kill(0, 'SIGTSTP');
        this.#open();
        lines.prompt(true);
      });
      lines.on('close', () => {
        this.#editor = undefined;
        if (message === undefined) process.stdout.write('\n');
        resolve(message);
      });
      this.#editor = { input, lines };
      lines.prompt();
      this.#feed();
    });
  }

  async lend(use: () => Promise<void>): Promise<void> {
    this.close();
    await use().finally(() => this.#open());
  }

  close(): void {
    process.stdin.off('data', this.#onData).pause();
    if (this.#ended) return;
    process.stdin.setRawMode(false);
    process.stdout.write('\x1b[?2004l');
  }

  #open(): void {
    process.stdin.setRawMode(true).on('data', this.#onData).resume();
    // Asks the terminal to mark where a paste begins and ends.
    process.stdout.write('\x1b[?2004h');
  }

  readonly #onData = (chunk: Buffer): void => {
    const keys = this.#pastes.keysIn(this.#decoder.write(chunk));
    if (!this.#editor && keys.includes(CTRL_C)) {
      this.#typed = [];
      this.#options.interrupt();
      return;
    }
    // Each of these goes alone, so that what follows the end of a line is kept for the next.
    this.#typed.push(...keys.split(LONE_KEY).filter(Boolean));
    this.#feed();
  };

  #feed(): void {
    while (this.#editor && this.#typed.length > 0) this.#editor.input.emit('data', this.#typed.shift());
  }
}

/** From a pipe or a file, each line is a message. */
export function pipedInput(): Input {
  const lines = readline.createInterface({ input: process.stdin });
  const iterator = lines[Symbol.asyncIterator]();
  return { read: async () => (await iterator.next()).value, lend: (use) => use(), close: () => lines.close() };
}
