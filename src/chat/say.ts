import { print, type Style, tell } from '../terminal/print.ts';
import { wrap } from '../terminal/table.ts';
import type { ChatSession } from './session.ts';

/** Breaks prose at spaces, for a terminal only. A line that fits keeps its own spacing. */
function fitted(text: string, stream: NodeJS.WriteStream): string {
  if (!stream.isTTY) return text;
  return text
    .split('\n')
    .flatMap((line) => (line.length <= stream.columns ? line : wrap(line, line.search(/\S/))))
    .join('\n');
}

export const say = (text: string, style?: Style): void => print(fitted(text, process.stdout), style);

export const remark = (text: string, style?: Style): void => tell(fitted(text, process.stderr), style);

export function warnOnce({ warned }: ChatSession, message: string): void {
  if (!warned.has(message)) remark(`Warning: ${message}`, 'yellow');
  warned.add(message);
}
