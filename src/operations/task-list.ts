import { stripVTControlCharacters } from 'node:util';
import markdownIt from 'markdown-it';
import { InputError } from '../state/errors.ts';

/** Markdown's markers, and the bullets of word processors and note apps. At the margin, the space may be left out. */
const MARKER = /^(\s*)(?:[-*+•◦▪‣●–]|\d{1,9}[.)])(?:\s+|$)|^()(?:[-•]|\d{1,9}[.)])(?=\p{L}|\[[ x]\])/iu;
const RULE = /^\s*([-*])(\s*\1){2,}\s*$/;
const FRONT_MATTER = /^---\s*\n(?=[\w-]+:)[\s\S]*?\n---[ \t]*(?:\n|$)/;
const DONE = /^\[[x-]\](\s|$)|^(\[ ?\]\s*)?~~[^\n]*~~[ \t]*(\n|$)/i;

const isItem = (line: string): boolean => MARKER.test(line) && !RULE.test(line);
const indentOf = (line: string): number => line.search(/\S|$/);

/** One prompt for each top-level list item of a Markdown text, with all that is nested in it. Ticked items are done already. */
export function promptsIn(markdown: string, source: string): string[] {
  const lines = withoutMargin(
    stripVTControlCharacters(markdown).replace(/\r\n?/g, '\n').replace(FRONT_MATTER, '').split('\n'),
  );
  const prompts = topLevelItems(lines).flatMap(([from, to]) => {
    const [first = '', ...rest] = lines.slice(from, to);
    const marker = first.match(MARKER)?.[0] ?? '';
    const indent = new RegExp(`^(?: {1,${Math.max(1, marker.length)}}|\\t)`);
    const text = [first.slice(marker.length), ...rest.map((line) => line.replace(indent, ''))].join('\n');
    return (!DONE.test(text) && text.replace(/^\[ ?\](\s+|$)/, '').trim()) || [];
  });
  if (prompts.length === 0)
    throw new InputError(`${source} has no open list items. Write one task to an item, as in: - add CSV export`);
  return prompts;
}

/** A list that is indented as a whole would be read as code. */
function withoutMargin(lines: string[]): string[] {
  const margin = lines.reduce((least, line) => (isItem(line) ? Math.min(least, indentOf(line)) : least), Infinity);
  return lines.map((line) => line.slice(Math.min(margin, indentOf(line))));
}

/** The range of lines of each. */
function topLevelItems(lines: readonly string[]): [from: number, to: number][] {
  // With one kind of marker, any number can begin a list, and two spaces nest under a number as under a dash.
  const regular = lines.map((line) =>
    isItem(line) ? line.replace(MARKER, (_, indent = '') => `${indent.replace(/[^\t]/g, ' ')}- `) : line,
  );
  const tokens = markdownIt({ html: true }).parse(regular.join('\n'), {});
  return tokens.flatMap(({ type, level, map }) => (type === 'list_item_open' && level === 1 && map ? [map] : []));
}
