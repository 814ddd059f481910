import { paint, type Style } from './print.ts';

const LINE_STYLES: [RegExp, Style][] = [
  [/^(diff |--- |\+\+\+ )/, 'bold'],
  [/^@@/, 'cyan'],
  [/^\+/, 'green'],
  [/^-/, 'red'],
];

export const paintDiff = (text: string): string[] =>
  text.split('\n').map((line) => paint(line, LINE_STYLES.find(([pattern]) => pattern.test(line))?.[1]));
