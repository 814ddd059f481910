// Words a review or a failed check for the agent, within a bound.

import { stripVTControlCharacters } from 'node:util';
import { cutMiddle, plain } from '../text/plain.ts';
import type { Feedback } from './forge.ts';

const LONGEST_REVIEW = 20_000;
const LONGEST_SUMMARY = 3000;
const LONGEST_LOG = 5000;
const CUT = '\n[… cut …]\n';

/** Only this many checks have their logs read. When a whole matrix fails, the rest say the same. */
export const MOST_LOGS = 4;

export interface Remark {
  path?: string | null;
  line?: number | null;
  body: string;
}

export const remarkText = ({ path, line, body }: Remark): string =>
  path ? `${path}${line ? `:${line}` : ''}: ${body}` : body;

const paragraphs = (parts: (string | null | undefined)[]): string =>
  plain(parts.flatMap((part) => part?.trim() || []).join('\n\n'));

export function review(id: number | string, from: string, remarks: Remark[]): Feedback {
  const text = paragraphs(remarks.map(remarkText)) || 'Changes were requested, with no comment.';
  return { id: `review:${id}`, type: 'review', from, text: cutMiddle(text, LONGEST_REVIEW, CUT) };
}

/** Its id is that of the commit and the name, so a check that is run again and fails again is nothing new. */
export function check(commit: string, name: string, summary: (string | null | undefined)[], log = ''): Feedback {
  const end = endOf(log);
  const text = paragraphs([cutMiddle(paragraphs(summary), LONGEST_SUMMARY, CUT), end && `The end of its log:\n${end}`]);
  return { id: `check:${commit}:${name}`, type: 'check', from: name, text };
}

function endOf(log: string): string {
  const lines = stripVTControlCharacters(log.slice(-20 * LONGEST_LOG)).split(/\r*\n/);
  // A terminal shows only what follows a carriage return, which hides progress bars and GitLab's section marks.
  const shown = lines.map((line) => line.slice(line.lastIndexOf('\r') + 1));
  return shown.join('\n').trim().slice(-LONGEST_LOG);
}

/** The first of each name. */
export const distinct = <T>(items: T[], name: (item: T) => string): T[] =>
  [...new Map(items.toReversed().map((item) => [name(item), item])).values()].reverse();
