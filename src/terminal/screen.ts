import readline from 'node:readline';
import { write } from './output.ts';

const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
const LEAVE = '\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';

/** A whole terminal, read one key at a time. It is put back as it was, however the program ends. */
export class Screen {
  #keys: string[] = [];
  #onKey?: () => void;
  #isPasting = false;
  #isOpen = false;

  constructor() {
    readline.emitKeypressEvents(process.stdin);
    process.once('exit', () => this.close());
    for (const signal of ['SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(1));
    process.stdin.once('end', () => process.exit(1));
    this.#open();
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  draw(lines: readonly string[]): void {
    write('stdout', `\x1b[H\x1b[2J${lines.slice(0, this.rows).join('\r\n')}`);
  }

  /** The key's name, such as `a`, `down` or `ctrl-c`, or else `resize`. */
  async key(): Promise<string> {
    while (this.#keys.length === 0)
      await new Promise<void>((resolve) => {
        this.#onKey = resolve;
      });
    return this.#keys.shift() ?? '';
  }

  /** Reads a line at the foot of the screen. Nothing if it is left empty, or given up with Ctrl-C. */
  async line(prompt: string): Promise<string | undefined> {
    this.#stopListening();
    write('stdout', `\x1b[${this.rows};1H\x1b[2K\x1b[?25h\x1b[?7h`);
    const editor = readline.createInterface({ input: process.stdin, output: process.stdout, prompt });
    const lines: string[] = [];
    // The lines of a paste are all part of the text, and must not be taken for keys.
    const notePaste = (_text: unknown, key?: readline.Key): void => void this.#isPaste(key);
    process.stdin.on('keypress', notePaste);
    const text = await new Promise<string>((resolve) => {
      editor.on('line', (line) => lines.push(line) && !this.#isPasting && resolve(lines.join('\n')));
      editor.on('SIGINT', () => resolve('')).on('close', () => resolve(''));
      editor.prompt();
    });
    editor.close();
    process.stdin.off('keypress', notePaste);
    write('stdout', ENTER.replace('\x1b[?1049h', ''));
    this.#listen();
    return text.trim() || undefined;
  }

  /** Gives the terminal to another program. With `pause`, what that printed stays in sight until a key is pressed. */
  async lend(use: () => Promise<{ pause: boolean }>): Promise<void> {
    this.close();
    // Ctrl-C is then meant for that program.
    const ignore = (): void => {};
    process.on('SIGINT', ignore);
    try {
      if (!(await use()).pause) return;
      write('stdout', '\nPress any key to go back.');
      this.#listen();
      while ((await this.key()) === 'resize');
      write('stdout', '\r\x1b[2K');
      this.#stopListening();
    } finally {
      process.off('SIGINT', ignore);
      this.#open();
    }
  }

  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#stopListening();
    write('stdout', LEAVE);
  }

  #open(): void {
    this.#isOpen = true;
    write('stdout', ENTER);
    this.#listen();
  }

  #listen(): void {
    this.#keys = [];
    process.stdin.setRawMode(true).on('keypress', this.#onKeypress).resume();
    process.stdout.on('resize', this.#onResize);
  }

  #stopListening(): void {
    process.stdout.off('resize', this.#onResize);
    process.stdin.off('keypress', this.#onKeypress).pause();
    if (process.stdin.readable) process.stdin.setRawMode(false);
  }

  #isPaste({ name }: readline.Key = {}): boolean {
    if (name === 'paste-start' || name === 'paste-end') this.#isPasting = name === 'paste-start';
    return this.#isPasting || name === 'paste-end';
  }

  #push(name: string): void {
    this.#keys.push(name);
    this.#onKey?.();
  }

  readonly #onResize = (): void => this.#push('resize');

  readonly #onKeypress = (text: string | undefined, key: readline.Key = {}): void => {
    // Pasted text must decide nothing.
    if (!this.#isPaste(key)) this.#push(`${key.ctrl ? 'ctrl-' : ''}${key.name ?? text}`);
  };
}
