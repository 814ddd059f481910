// Joins two runs of changelog lines, so that each entry stays under the headings that it was written under.

interface Section {
  /** With its underline, if it has one. Empty for what comes before the first heading. */
  heading: string;
  level: number;
  body: string[];
  children: Section[];
}

const PREFIXED = /^(#{1,6}|={1,6})[ \t]+\S/;
const UNDERLINE = /^([=\-~^])\1{2,}\s*$/;
const ITEM = /^\s*(?:[-*+]|\d+\.)\s/;

const isBlank = (line: string): boolean => line.trim() === '';
const nameOf = ({ heading }: Section): string => heading.replace(/\s+/g, ' ').trim();

function parse(text: string): Section {
  const root: Section = { heading: '', level: 0, body: [], children: [] };
  const open = [root];
  const lines = text.split(/(?<=\n)/);
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const underline = isBlank(line) || ITEM.test(line) ? undefined : UNDERLINE.exec(lines[index + 1] ?? '')?.[1];
    const level = PREFIXED.exec(line)?.[1]?.length ?? (underline ? '=-~^'.indexOf(underline) + 1 : 0);
    if (level === 0) {
      open.at(-1)?.body.push(line);
      continue;
    }
    while ((open.at(-1)?.level ?? 0) >= level) open.pop();
    const section: Section = { heading: underline ? line + lines[++index] : line, level, body: [], children: [] };
    open.at(-1)?.children.push(section);
    open.push(section);
  }
  return root;
}

const print = ({ heading, body, children }: Section): string => [heading, ...body, ...children.map(print)].join('');

/** Two lists become one. Paragraphs keep the blank lines between them. */
function joinBodies(ours: string[], theirs: string[]): string[] {
  const end = ours.findLastIndex((line) => !isBlank(line)) + 1;
  const start = theirs.findIndex((line) => !isBlank(line));
  if (start < 0) return ours;
  if (end === 0) return theirs;
  const isOneList = ITEM.test(theirs[start] ?? '') && ITEM.test(ours.findLast((line) => /^\S/.test(line)) ?? '');
  const gap = ours.slice(end);
  return isOneList
    ? [...ours.slice(0, end), ...theirs.slice(start), ...(isBlank(theirs.at(-1) ?? '') ? [] : gap)]
    : [...ours, ...theirs.slice(gap.length > 0 ? start : 0)];
}

function join(ours: Section, theirs: Section): void {
  ours.body = joinBodies(ours.body, theirs.body);
  for (const child of theirs.children) {
    const same = ours.children.find((each) => nameOf(each) === nameOf(child));
    if (same) join(same, child);
    else ours.children.push(child);
  }
}

/** A heading that both have is kept once. No other line is dropped. */
export function joinSections(ours: string, theirs: string): string {
  const root = parse(ours);
  join(root, parse(theirs));
  return print(root);
}

function placedLines(section: Section, above = ''): string[] {
  const place = `${above}${nameOf(section)}\n`;
  return [
    ...section.body.filter((line) => !isBlank(line)).map((line) => place + line),
    ...section.children.flatMap((child) => placedLines(child, place)),
  ];
}

/** Whether each line of `joined` is under the same headings in one of the `versions`. */
export function keepsHeadings(joined: string, versions: readonly string[]): boolean {
  const known = new Set(versions.flatMap((text) => placedLines(parse(text))));
  return placedLines(parse(joined)).every((line) => known.has(line));
}
