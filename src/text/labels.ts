// Lines such as "LEFT: the tests" in a model's answer, however it has dressed them in Markdown.

import { plain } from './plain.ts';

export interface Line {
  text: string;
  /** Inside a code fence, or the fence itself. */
  fenced: boolean;
}

export function linesOf(answer: string): Line[] {
  let open: string | undefined;
  return plain(answer)
    .split('\n')
    .map((text) => {
      const [, fence, rest = ''] = text.match(/^[\s>]*(?:[-*+] +)?(`{3,}(?!.*`)|~{3,})(.*)/) ?? [];
      const fenced = open !== undefined || fence !== undefined;
      if (open === undefined) open = fence;
      else if (fence?.startsWith(open) && !rest.trim()) open = undefined;
      return { text, fenced };
    });
}

/** Headings, quotes, bullets, emphasis, tags and emoji. Not `~~`: a line that is struck out says nothing. */
const BEFORE = /^(?:[\s#>*_`"“[+•-]|\d+[.)]|<\w+>|\p{Extended_Pictographic}|\ufe0f)*/u;
const CLOSING = '(?:[*_`\\]]|</\\w+>)*';

/** What follows a label at the start of a line. `label` is a pattern. A heading needs no colon. */
export function afterLabel(line: string, label: string): string | undefined {
  const before = line.match(BEFORE)?.[0] ?? '';
  const colon = before.includes('#') ? '(?:[:：]|$)' : '[:：]';
  const [head] = line.slice(before.length).match(new RegExp(`^(?:${label})${CLOSING} *${colon}`, 'i')) ?? [];
  if (head === undefined) return undefined;
  const rest = line.slice(before.length + head.length).trim();
  // Emphasis that the label has not closed ends just after the colon, or with the line.
  const open = /[*_`]/.test(head.slice(-4)) ? '' : (before.match(/[*_`]+$/)?.[0] ?? '');
  const close = [...open].reverse().join('');
  if (close && rest.startsWith(close)) return rest.slice(close.length).trim();
  return (close && rest.endsWith(close) ? rest.slice(0, -close.length) : rest.replace(/^<\/\w+>/, '')).trim();
}
