import { count } from '../text/amounts.ts';
import { oneLine, plain } from '../text/plain.ts';

const START = '\x1b[200~';
const END = '\x1b[201~';

/** Readline would send a pasted line at each newline, so a paste stands in the line as a short label until Enter. */
export class Pastes {
  readonly #texts = new Map<string, string>();
  /** Input that is part of a paste, or of its opening mark. */
  #held = '';

  /** The keys in what the terminal sent. */
  keysIn(chunk: string): string {
    let input = this.#held + chunk;
    let keys = '';
    for (let start = input.indexOf(START); start !== -1; start = input.indexOf(START)) {
      const end = input.indexOf(END, start);
      if (end === -1) {
        this.#held = input.slice(start);
        return keys + input.slice(0, start);
      }
      keys += input.slice(0, start) + this.label(input.slice(start + START.length, end));
      input = input.slice(end + END.length);
    }
    const mark = input.lastIndexOf('\x1b');
    this.#held = mark !== -1 && START.startsWith(input.slice(mark)) ? input.slice(mark) : '';
    input = input.slice(0, input.length - this.#held.length);
    // Where the terminal does not mark a paste, it shows as several lines that arrive at once.
    const isPaste = /\S[ \t]*[\r\n]\s*\S/.test(input) && !/[^\P{Cc}\r\n\t]/u.test(input);
    return keys + (isPaste ? this.label(input) : input);
  }

  /** What stands for a text in the line: itself, if it fits there. */
  label(pasted: string): string {
    const text = plain(pasted.replace(/\r\n?/g, '\n')).replace(/\n+$/, '');
    if (!/[\n\t]/.test(text) && text.length <= 1000) return text;
    const label = `[#${this.#texts.size + 1} ${oneLine(text, 30)} (${count(text.split('\n').length, 'line')})]`;
    this.#texts.set(label, text);
    return label;
  }

  expand(line: string): string {
    return line.replace(/\[#\d+ .*? \([\d,]+ lines?\)\]/g, (label) => this.#texts.get(label) ?? label);
  }
}
