import markdownIt from 'markdown-it';
import { InputError } from '../state/errors.ts';

/** One prompt for each top-level list item of a Markdown text, with all that is nested in it. Ticked items are done already. */
export function promptsIn(markdown: string, source: string): string[] {
  const lines = markdown.split(/\r\n?|\n/);
  const items = markdownIt({ html: true })
    .parse(markdown, {})
    .flatMap(({ type, level, map }) => (type === 'list_item_open' && level === 1 && map ? [map] : []));
  const prompts = items.flatMap(([from, to]) => {
    const [first = '', ...rest] = lines.slice(from, to);
    const marker = first.match(/^\s*(?:[-*+]|\d+[.)])\s*/)?.[0] ?? '';
    const text = [
      first.slice(marker.length),
      ...rest.map((line) => line.replace(new RegExp(`^(?: {1,${marker.length}}|\\t)`), '')),
    ].join('\n');
    if (/^\[x\](\s|$)/i.test(text)) return [];
    return text.replace(/^\[ ?\](\s+|$)/, '').trim() || [];
  });
  if (prompts.length === 0)
    throw new InputError(`${source} has no open list items. Write one task to an item, as in: - add CSV export`);
  return prompts;
}
