// The agent's own words: what it is asked to end with, and what is kept of that.

import { isJob } from '../state/kinds.ts';
import type { Account, Task } from '../state/task.ts';
import { afterLabel, linesOf } from '../text/labels.ts';
import { cutMiddle, oneLine } from '../text/plain.ts';

const LABELS = { commit: 'commit', assumed: 'assumed', left: 'left|not done', question: 'question' };
type Label = keyof typeof LABELS;

/** "None, all done" is nothing, and "none of the tests" or "nothing, except the docs" is something. */
const NOTHING =
  /^[\s(*_`]*(?:none|nothing|no(?= (?:\w+ )?questions|\W*$)|n\/?a|nil|[-–—])(?: (?:is|left|remains|remaining|outstanding|further|else|more|open|questions|to do|at (?:this|the) (?:time|moment|point)|for now|so far))*(?:[\s).*_`]*$|\s*[,.;!(–—-](?!.*(?:\?|\b(?:but|except|other than|apart|aside|besides|however|though|only|not|still|yet)\b)))/i;
const BULLET = /^\s*(?:[-*+•]|\d+[.)]) +/;
const MOST_ITEMS = 30;
const MOST_SUMMARIES = 6;

/** One answer. A label that it does not use is absent, and one that says "nothing" is empty. */
export type Said = Partial<Record<Label, string[]>> & { summary: string };

function labelled(text: string): [Label, string] | undefined {
  for (const label of ['commit', 'assumed', 'left', 'question'] as const) {
    const value = afterLabel(text, LABELS[label]);
    // An answer may repeat its briefing.
    if (value !== undefined && !/^<(?:what|subject)>/.test(value)) return [label, value];
  }
  return undefined;
}

export function readSaid(answer: string): Said {
  const said: Said = { summary: '' };
  const prose: string[] = [];
  /** The label whose list the next lines may continue. */
  let open: { label: Label; count: number } | undefined;
  const add = (label: Label, value: string): void => {
    said[label] = [...(said[label] ?? []), ...(value && !NOTHING.test(value) ? [oneLine(value, 1000)] : [])];
  };
  for (const { text, fenced } of linesOf(answer)) {
    const [label, value = ''] = (!fenced && labelled(text)) || [];
    if (label) {
      if (value) add(label, value);
      // A question's options, or the items under a bare label, are on the lines after it.
      open = !value || value.endsWith(':') || label === 'question' ? { label, count: value ? 1 : 0 } : undefined;
    } else if (open && !fenced && text.trim() && (BULLET.test(text) || open.count === 0) && !text.startsWith('#')) {
      add(open.label, text.replace(BULLET, '').trim());
      open.count++;
    } else {
      if (text.trim()) open = undefined;
      if (!fenced && /^[\s#*_>-]*NOT DONE\b/.test(text)) add('left', text.replace(/^[\s#*_>-]+|\*+/g, ''));
      prose.push(text);
    }
  }
  said.summary = prose
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
  return said;
}

/**
 * Adds an answer to what earlier attempts said. An agent that was sent back often tells only of its repair, so its
 * silence neither replaces the first account nor finishes what that one left.
 */
export function withSaid(before: Account | undefined, { summary, assumed = [], left, commit }: Said): Account {
  const text = cutMiddle(summary, 4000, ' […] ');
  const earlier = (before?.summaries ?? []).filter((each) => !text.includes(each));
  const summaries = [...earlier, text].filter(Boolean);
  // "Commit: 3f2a1c9" tells of one that the agent made.
  const subject = commit?.findLast((each) => !/^`?[0-9a-f]{7,40}\b/.test(each))?.replace(/^([`"])([^`"]+)\1$/, '$2');
  return {
    summaries: summaries.length > MOST_SUMMARIES ? summaries.toSpliced(1, 1) : summaries,
    assumed: [...new Set([...(before?.assumed ?? []), ...assumed])].slice(0, MOST_ITEMS),
    left: (left ?? before?.left ?? []).slice(0, MOST_ITEMS),
    commit: subject ?? before?.commit,
  };
}

/** A task that only read, or that an earlier release ran, has only its last answer. */
export const accountIn = ({ account, result = '' }: Task): Account => account ?? withSaid(undefined, readSaid(result));

/** Someone who waits at the terminal reads the question in the answer, and their command must end. */
export const mayAsk = (task: Task): boolean => isJob(task) && !task.here && !task.caller;

/** `hasWorked` is false when the task has a worktree, and has changed nothing in it. */
export function questionIn({ question, summary }: Said, hasWorked: boolean): string | undefined {
  if (question?.length) return question.join('\n');
  const last = summary.split(/\n\s*\n/).at(-1) ?? '';
  return !hasWorked && /[?？][\s*_")]*$/.test(last) ? cutMiddle(last.trim(), 2000, ' […] ') : undefined;
}

export function accountFormat(task: Task): string[] {
  const { left = [], leftBefore = [] } = task.account ?? {};
  const lines = [
    '- `COMMIT: <subject>` names the commit that will hold the work.',
    '- `ASSUMED: <what>` is for each thing that you decided for yourself.',
    '- `LEFT: <what>` is for each part of the task that is not done.',
    mayAsk(task) &&
      '- `QUESTION: <what>` is only for when you cannot go on. The task then waits for the user, perhaps until morning.',
  ];
  return [
    'End with a short account of the whole work on this task, earlier attempts included, with the main point first. Then add these lines where they apply, outside any code fence:',
    lines.filter(Boolean).join('\n'),
    ...(leftBefore.length > 0
      ? [
          `This was left before the user's latest word: ${leftBefore.join('; ')}. Name again whatever of it is still not done.`,
        ]
      : []),
    ...(left.length > 0
      ? [`This was left earlier: ${left.join('; ')}. If it is done now, say \`LEFT: nothing\`.`]
      : []),
  ];
}
