import { styleText } from 'node:util';
import { plain } from '../text/plain.ts';
import { inColour, type Output, write } from './output.ts';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan' | 'blue' | 'magenta';

/** Everything printed passes through `plain`, since much of it comes from models and files. */
export function paint(text: string, style?: Style, output: Output = 'stdout'): string {
  return style && inColour(output) ? styleText(style, plain(text)) : plain(text);
}

/** A result, on stdout. */
export function print(text = '', style?: Style): void {
  write('stdout', `${paint(text, style)}\n`);
}

/** Lines made of `paint`ed parts. */
export function printPainted(lines: readonly string[]): void {
  write('stdout', lines.map((line) => `${line}\n`).join(''));
}

/** A message, on stderr. */
export function tell(text: string, style?: Style): void {
  write('stderr', `${paint(text, style, 'stderr')}\n`);
}

export const warn = (text: string): void => tell(`Warning: ${text}`, 'yellow');

export function printJson(value: unknown, spaces = 2): void {
  // JSON leaves these as they are, and a terminal would obey them.
  const text = JSON.stringify(value, null, spaces).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  write('stdout', `${text}\n`);
}

/** In a pipe there is no edge, so nothing is cut that a script might need. */
export const columns = (): number => process.stdout.columns || Number(process.env.COLUMNS) || 160;

export const indent = (text: string, by = 2): string => text.replace(/^(?=.)/gm, ' '.repeat(by));

export const STATUS_STYLES = {
  pending: 'yellow',
  running: 'cyan',
  complete: 'green',
  failed: 'red',
  cancelled: 'dim',
} as const;
