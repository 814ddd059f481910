// A Markdown text as its list items and the headings above them, which the Markdown formats each read in their own way.

import { stripVTControlCharacters } from 'node:util';
import markdownIt from 'markdown-it';
import { errorIn } from '../state/errors.ts';
import { grouped } from '../text/amounts.ts';
import { oneLine } from '../text/plain.ts';
import { type Meaning, meaningOf } from './headings.ts';
import { aside, done, firstLine, type Item, type LeftOut, trimmed } from './item.ts';

export interface Heading {
  text: string;
  /** A line such as "Done:" counts as a heading below all others. */
  level: number;
  meaning?: Meaning;
  /** The paragraphs straight under it. */
  prose: string[];
}

export interface Bullet {
  /** From 0. */
  line: number;
  /** With all that is nested in it, and without its marker and box. */
  text: string;
  /** Its first paragraph. */
  opening: string;
  /** `dash` is `[-]`, which is begun to some and cancelled to others. */
  box?: 'open' | 'ticked' | 'dash';
  /** `[ ]*` */
  isStarred: boolean;
  /** Outermost first. The items of one section share this list. */
  headings: readonly Heading[];
  children: Bullet[];
}

export interface Outline {
  bullets: Bullet[];
  headings: Heading[];
  fences: string[];
}

/** Markdown's markers, and the bullets of word processors and note apps. At the margin, the space or the marker may be left out. */
const MARKER =
  /^(\s*)(?:[-*+•◦▪‣●–☐]|\d{1,9}[.)])(?:\s+|$)|^()(?:[-•]|\d{1,9}[.)])(?=\p{L}|\[[ x]?\])|^()[*+]?(?=\[[ x]?\]\s)/iu;
const RULE = /^\s*([-*])(?:\s*\1){2,}\s*$/;
const BOX = /^\[[^\S\n]{0,3}([x✓✔~/-]?)[^\S\n]{0,3}\](?![([])(\\?\*(?=\s))?\s*/i;
export const FRONT_MATTER = /^\s*---[ \t]*\n\s*?(?=[\w-]+:)([\s\S]*?)\n---[ \t]*(?:\n|$)/;
const LABEL = 7;
const MOST_LINES = 200_000;

const isItem = (line: string): boolean => MARKER.test(line) && !RULE.test(line);
const indentOf = (line: string): number => line.search(/\S|$/);

export function outlineOf(markdown: string, file: string): Outline {
  const all = markdown.replace(FRONT_MATTER, (matter) => matter.replace(/[^\n]/g, '')).split('\n');
  if (all.length > MOST_LINES) throw errorIn(file, `over the limit of ${grouped(MOST_LINES)} lines. Split it.`);
  const lines = withoutMargin(all.map((line) => stripVTControlCharacters(line)));
  const labels = new Map<number, Heading>();
  // With one kind of marker, any number can begin a list, and two spaces nest under a number as under a dash.
  const regular = lines.map((line, index) => {
    if (isItem(line)) return line.replace(MARKER, (_, indent = '') => `${indent.replace(/[^\t]/g, ' ')}- `);
    const label = looseHeading(lines, index);
    if (label) labels.set(index, label);
    return label ? '# Label' : line.replace(/^\s+/, (indent) => indent.replace(/[^\t]/g, ' '));
  });
  const tokens = markdownIt({ html: true }).disable('inline').parse(regular.join('\n'), {});

  const outline: Outline = { bullets: [], headings: [], fences: [] };
  const open: Bullet[] = [];
  let above: readonly Heading[] = [];
  for (const [index, { type, level, map, tag, content }] of tokens.entries()) {
    const [from = 0, to = 0] = map ?? [];
    const inner = tokens[index + 1];
    if (type === 'fence') outline.fences.push(content);
    else if (type === 'list_item_close' && level === open.length * 2 - 1) open.pop();
    else if (type === 'list_item_open' && level === open.length * 2 + 1) {
      const length = inner?.type === 'paragraph_open' && inner.map ? inner.map[1] - from : 1;
      const bullet = bulletOf(lines.slice(from, to), from, length, above);
      (open.at(-1)?.children ?? outline.bullets).push(bullet);
      open.push(bullet);
    } else if (level === 0 && type === 'heading_open') {
      const heading = labels.get(from) ?? headingOf(inner?.content ?? '', Number(tag.slice(1)));
      above = [...above.filter((each) => each.level < heading.level), heading];
      outline.headings.push(heading);
    } else if (level === 0 && (type === 'paragraph_open' || type === 'hr')) {
      if (above.at(-1)?.level === LABEL) above = above.slice(0, -1);
      if (type !== 'hr') above.at(-1)?.prose.push(inner?.content ?? '');
    }
  }
  const conflict = lines.findIndex((line) => line.startsWith('<<<<<<< '));
  if (conflict !== -1 && !outline.fences.some((fence) => /^<{7} /m.test(fence)))
    throw errorIn({ file, line: conflict + 1 }, 'a merge conflict is not resolved. Resolve it first.');
  return outline;
}

/** A list that is indented as a whole would be read as code. */
function withoutMargin(lines: string[]): string[] {
  const margin = lines.reduce((least, line) => (isItem(line) ? Math.min(least, indentOf(line)) : least), Infinity);
  return lines.map((line) => line.slice(Math.min(margin, indentOf(line))));
}

function headingOf(written: string, level: number): Heading {
  const text = oneLine(written).replace(/^[*_]+|[*_:\s]+$/g, '');
  return { text, level, meaning: meaningOf(text), prose: [] };
}

/** A short line straight above a list that is meant as its heading: "Done:", "**Exporter**" or "##Bugs". */
function looseHeading(lines: readonly string[], index: number): Heading | undefined {
  const line = lines[index]?.trimEnd() ?? '';
  if (line.length > 60 || !/^(?:[^\s#<>`~|]|#{1,6}[^# \t])/.test(line)) return undefined;
  const next = lines.slice(index + 1, index + 4).find((each) => each.trim()) ?? '';
  if (!isItem(next) || indentOf(next) > 0) return undefined;
  const hashes = line.search(/[^#]/);
  const heading = headingOf(line.slice(hashes), hashes || LABEL);
  const followsText = Boolean(lines[index - 1]?.trim());
  const isMarked = hashes > 1 || /:$|^\*\*[^*]+\*\*$/.test(line);
  // A lone word under an item is more likely the end of its sentence.
  return isMarked || (heading.meaning && (!followsText || /^[#\p{Lu}]/u.test(line))) ? heading : undefined;
}

function bulletOf([first = '', ...rest]: string[], line: number, length: number, headings: readonly Heading[]): Bullet {
  const marker = first.match(MARKER)?.[0] ?? '';
  const indent = new RegExp(`^(?:[ \u00a0]{1,${marker.length || 2}}|\\t)`);
  const whole = [first.slice(marker.length), ...rest.map((each) => each.replace(indent, ''))].join('\n');
  const [written = '', mark, star] = whole.match(BOX) ?? [];
  const text = trimmed(whole.slice(written.length));
  const box = mark === undefined ? undefined : mark === '-' ? 'dash' : /[x✓✔]/i.test(mark) ? 'ticked' : 'open';
  return { line, text, opening: text.split('\n', length).join(' '), box, isStarred: !!star, headings, children: [] };
}

/** The outermost boxes, even those that are nested under a plain bullet. */
export const boxesIn = (bullets: readonly Bullet[]): Bullet[] =>
  bullets.flatMap((bullet) => (bullet.box ? bullet : boxesIn(bullet.children)));

export const hasBox = (bullet: Bullet): boolean => boxesIn([bullet]).length > 0;

/** The nearest heading that has one of these meanings, unless a nearer one says that its items are to be done. */
export function headingThatMeans({ headings }: Bullet, ...meanings: Meaning[]): Heading | undefined {
  // "Done", then "Bugs", is still done. Only a title, such as "# Notes" or "# Archive", is overruled.
  const [title, ...rest] = headings;
  const isOverruled = title?.level === 1 && rest.some(({ meaning }) => meaning === 'work');
  return (isOverruled ? rest : headings).findLast(({ meaning }) => meaning && meanings.includes(meaning));
}

export const under = ({ text }: Heading): string => `under "${text}"`;

/** What its own marks and its headings say, in any format. */
function closure(bullet: Bullet): LeftOut | undefined {
  const { box, text } = bullet;
  if (box === 'ticked' || (!box && /^[✅☑✔✓]/u.test(text))) return done('ticked');
  if (/^~~.*~~[ \t]*$/.test(firstLine(text))) return done('struck out');
  const heading = headingThatMeans(bullet, 'done', 'rejected', 'postponed');
  return heading && (heading.meaning === 'done' ? done : aside)(under(heading));
}

export function itemOf(bullet: Bullet, leftOut?: LeftOut): Item {
  return {
    name: bullet.opening,
    prompt: bullet.text,
    headings: bullet.headings.map(({ text }) => text),
    needs: [],
    isPlain: !bullet.box,
    box: bullet.box && bullet.line,
    leftOut: closure(bullet) ?? leftOut,
  };
}

export const CANCELLED = aside('marked [-], which is read as cancelled (make it [ ] to have it queued)');

/** In a format whose tasks all have boxes. */
export const notesIn = ({ bullets }: Outline): Item[] =>
  bullets
    .filter((bullet) => bullet.text && !hasBox(bullet))
    .map((bullet) => itemOf(bullet, aside('a note, with no box')));

/** The bullets under a heading such as "Notes", which are for every task to read. */
export const sharedNotes = ({ bullets }: Outline): string =>
  bullets
    .filter((bullet) => bullet.text && !hasBox(bullet) && bullet.headings.at(-1)?.meaning === 'notes')
    .map(({ text }) => `- ${text.replaceAll('\n', '\n  ')}`)
    .join('\n');
