// The message of the commit that lands a task.

import { accountIn } from '../briefing/account.ts';
import { inertLine } from '../forge/text.ts';
import { lastOf } from '../gates/gate.ts';
import { isPlanned } from '../state/kinds.ts';
import { sourceOf } from '../state/source.ts';
import { authors, type Task, title } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { cutMiddle, oneLine, plain } from '../text/plain.ts';
import { SECOND } from '../text/time.ts';
import { taskTrailer } from '../workspace/landed.ts';

/** As in #12, owner/repo#12, !12, ABC-12, or the address of an issue. */
const ISSUE =
  /https?:\/\/\S+\/(?:issues|pull|merge_requests|browse)\/[\w-]*\d|(?:[\w.-]+\/[\w.-]+)?#\d+|(?<!\w)!\d+|\b[A-Z][A-Z\d]+-\d+/g;
const CLOSES = new RegExp(`\\b(?:[Cc]lose[sd]?|[Ff]ix(?:e[sd])?|[Rr]esolve[sd]?):? +(${ISSUE.source})`, 'g');

const issuesIn = (text: string): string[] => [...new Set(text.match(ISSUE))];

/** A subject that is too long is cut between words, and then given the issues that went with the rest. */
function shortened(text: string, length: number): string {
  const whole = oneLine(text, 4000);
  const characters = [...whole];
  if (characters.length <= length) return whole;
  const cutAt = (room: number): string => {
    const start = characters.slice(0, Math.max(room, 24)).join('');
    return `${start.replace(/(?<=.{12}) \S*$|.$/u, '').replace(/[\s,;:([-]+$/, '')}…`;
  };
  const lostFrom = (kept: string): string => {
    const lost = issuesIn(whole).filter((issue) => !issuesIn(kept).includes(issue));
    return lost.length > 0 ? ` (${lost.join(', ')})` : '';
  };
  const kept = cutAt(length - lostFrom(cutAt(length)).length);
  return kept + lostFrom(kept);
}

/** The agent's own, or else the prompt's first line, without a Markdown heading's marks. */
export function subjectOf(task: Task): string {
  if (task.account?.commit) return shortened(task.account.commit, 200);
  const [line = ''] = (task.title ?? task.prompt).trim().split('\n', 1);
  return shortened(line.replace(/^#+(?!\d)\s*/, ''), 72) || title(task, 72);
}

const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');

/** git ends a message at a rule or a diff, and a line of a model's must not pass for a trailer. */
const asProse = (text: string): string =>
  plain(text).replace(/^(?=---|diff -|Index: |(?:Task|Providers|[\w-]+-by):)/gim, '    ');

/** Breaks long lines at spaces, as git's own tools expect. Code keeps its lines. */
function wrapped(text: string): string {
  let isFenced = false;
  const wrap = (line: string): string => {
    if (/^\s*(?:```|~~~)/.test(line)) isFenced = !isFenced;
    if (isFenced || line.length <= 72 || /^(?: {4}|\t|\|)/.test(line)) return line;
    const [start = ''] = line.match(/^\s*(?:[-*+] |\d+[.)] )?/) ?? [];
    const parts =
      line.slice(start.length).match(new RegExp(`\\S.{0,${Math.max(20, 71 - start.length)}}(?= |$)|\\S+`, 'g')) ?? [];
    return start + parts.join(`\n${' '.repeat(start.length)}`);
  };
  return text.split('\n').map(wrap).join('\n');
}

/** The issue that it came from, or else those that the user has said it closes. An issue's own text has no say. */
export function closingLines(task: Task): string[] {
  const source = sourceOf(task);
  if (source?.type === 'issue') return [`Closes #${source.number}`];
  return [...new Set([...task.prompt.matchAll(CLOSES)].map(([words]) => words))];
}

/**
 * `note` tells of anything in the commit that the task's own agents did not write. What nightq itself pushes, and what a
 * stranger's issue led to, must not mention people or close other issues.
 */
export function commitMessage(
  store: TaskStore,
  task: Task,
  { note, forHost = sourceOf(task)?.type === 'issue' }: { note?: string; forHost?: boolean } = {},
): string {
  const asText = (text: string): string => (forHost ? text.replace(/\S.*/g, inertLine) : text);
  const parts = [task, ...store.stepsOf(task.taskId)];
  const subject = asText(subjectOf(task));
  const { summaries, left } = accountIn(task);
  const assumed = parts.filter((part) => part === task || isPlanned(part)).flatMap((part) => accountIn(part).assumed);
  const account = summaries.join('\n\n').split('\n');
  const told = (letters(account[0] ?? '') === letters(subject) ? account.slice(1) : account).join('\n').trim();
  const lines = [...new Set(assumed.map((each) => `Assumed: ${each}`)), ...left.map((each) => `Not done: ${each}`)];
  const closes = closingLines(task).filter((words) => !subject.includes(words));
  const body = [asText(cutMiddle(told, 4000, '\n[…]\n')), asText(lines.join('\n')), note ?? '', closes.join('\n')];

  const providers = [...new Set(parts.flatMap(authors))];
  const reviews = parts.flatMap(({ attempts }) => lastOf('review', attempts) ?? []);
  const reviewers = new Set(reviews.flatMap(({ verdict, provider }) => (verdict === 'approved' && provider) || []));
  const trailers = [
    taskTrailer(task.taskId),
    ...(providers.length > 0 ? [`Providers: ${providers.join(', ')}`] : []),
    ...[...reviewers].map((name) => `Reviewed-by: ${name}`),
  ];
  return [subject, ...body.filter(Boolean).map((text) => asProse(wrapped(text))), trailers.join('\n')].join('\n\n');
}

/** A commit that the user amends or rebases is known by its task and its date, so two of one task's must differ in that. */
export const landingTime = ({ merged }: Task): number =>
  Math.max(Date.now(), merged ? Date.parse(merged.at) + SECOND : 0);
