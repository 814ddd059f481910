// One task's screen.

import { dotted } from '../../terminal/format.ts';
import { paint, type Style } from '../../terminal/print.ts';
import { wrap } from '../../terminal/table.ts';
import { oneLine, plain } from '../../text/plain.ts';
import type { Decision, ReviewItem } from '../../views/review.ts';
import { facts, warningLines } from '../report/lines.ts';

export const KEYS: Record<Decision, string> = { accept: 'a', revise: 'r', answer: 'w', discard: 'x', open: 'o' };

const GROUPS: Record<string, [string, Style]> = {
  attention: ['Needs you', 'red'],
  ready: ['Ready', 'green'],
  open: ['Still going', 'cyan'],
  done: ['Nothing left to do', 'dim'],
};

const paragraphs = (text: string): string[] =>
  plain(text)
    .split('\n')
    .flatMap((line) => (line.trim() ? wrap(line, 2) : ''));

const section = (heading: string, lines: readonly string[], style?: Style): string[] =>
  lines.length > 0 ? ['', paint(heading, 'bold'), ...lines.map((line) => paint(line, style))] : [];

const items = (texts: readonly string[]): string[] => texts.flatMap((text) => wrap(`- ${text}`, 2));

function body({ row, files, resolved }: ReviewItem): string[] {
  const { question, why, summary, assumed, remarks, proofNote } = row;
  const prose = (text: string | null): string[] => (text ? paragraphs(text) : []);
  return [
    ...(question ? section('Question', paragraphs(question)) : wrap(why ?? '')),
    ...facts({ ...row, proofNote: null }).flatMap((text) => wrap(text).map((line) => paint(line, 'dim'))),
    ...section('Warnings', items(warningLines(row)), 'yellow'),
    ...section('Account', prose(summary)),
    ...section('Assumptions', items(assumed)),
    ...section('Proof', prose(proofNote)),
    ...section("Reviewer's remarks", prose(remarks)),
    ...section('In the batch', items(resolved)),
    ...section('Files', files),
  ];
}

function keys({ may, diffs }: ReviewItem, hasMore: boolean): string[] {
  const offered = (decision: Decision): string | false => may.includes(decision) && `${KEYS[decision]}:${decision}`;
  const labels = [
    offered('accept'),
    's:skip',
    diffs.length > 0 && 'd:diff',
    ...(['revise', 'answer', 'discard', 'open'] as const).map(offered),
    'b:back',
    'q:quit',
    hasMore && '↓:more',
  ];
  // Joined until the lines are broken, so that a key stays with its meaning.
  return wrap(dotted(...labels)).map((line) => line.replaceAll(':', ' '));
}

export interface Page {
  lines: string[];
  /** How far it can be scrolled. */
  most: number;
}

export function page(
  item: ReviewItem,
  place: string,
  { rows, scroll, message }: { rows: number; scroll: number; message: string },
): Page {
  const { title, taskId, group = '', accepted } = item.row;
  const [state, style] = GROUPS[group] ?? [''];
  const head = [
    `${paint(accepted && group === 'ready' ? 'Accepted' : state, style)} ${paint(`· ${place} · ${oneLine(taskId)}`, 'dim')}`,
    paint(title, 'bold'),
  ];
  const all = body(item);
  const said = wrap(message).slice(0, 3);
  const room = Math.max(1, rows - head.length - Math.max(1, said.length) - keys(item, true).length);
  const most = Math.max(0, all.length - room);
  const shown = all.slice(Math.min(scroll, most)).slice(0, room);
  const foot = [
    ...(said.length > 0 ? said : ['']).map((line) => paint(line, 'yellow')),
    ...keys(item, scroll < most).map((line) => paint(line, 'cyan')),
  ];
  return { lines: [...head, ...shown, ...Array<string>(room - shown.length).fill(''), ...foot], most };
}
