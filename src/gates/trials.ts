// Which trials a gate needs, and what they come to. It goes by the task's attempts alone.

import type { TrialPlan } from '../schedule/input.ts';
import type { Attempt, TrialSubject } from '../state/attempt.ts';
import { hasFailed } from '../state/attempt.ts';
import { isWork } from '../state/steps.ts';
import type { Task } from '../state/task.ts';
import { commitBefore, currentAttempts } from '../state/task.ts';

/** A trial that has still to run, or what is known once none has. */
export type Progress<Known> = { next: TrialPlan } | ({ next?: undefined } & Known);

export const isOnBase = (of?: TrialSubject): boolean => of === 'base' || of === 'start';

/** Two suites may have wanted one port, and a registry may have been away for a moment. */
export const isInDoubt = ({ trial, ...attempt }: Attempt): boolean =>
  hasFailed(attempt) && !trial?.alone && Boolean(trial?.overlapped || trial?.failedIn === 'setup');

/** The start is tried once in a run of the task, and the rest again after each piece of work. */
export function trialOf(task: Task, command: string, of: TrialSubject): Progress<{ attempt: Attempt }> {
  const current = currentAttempts(task);
  const attempt = (isOnBase(of) ? current : current.slice(current.findLastIndex(isWork) + 1)).findLast(
    (each) => each.trial?.of === of && each.command === command && (each.outcome === 'ok' || hasFailed(each)),
  );
  if (!attempt || (of === 'work' && hasFailed(attempt) && attempt.trial?.commit !== task.head)) return { next: { of } };
  return isInDoubt(attempt) ? { next: { of, alone: true } } : { attempt };
}

/** `userCommit` is the one that the task is built on. */
export const startOf = (commit: string | undefined, userCommit: string | undefined): TrialSubject =>
  commit === userCommit ? 'base' : 'start';

/** The task's own trial and, if that fails, the trial of its start, which shows whether the work is to blame. */
export function ownTrial(
  task: Task,
  command: string,
  userCommit: string | undefined,
): Progress<{ own: Attempt; startFails: boolean }> {
  const own = trialOf(task, command, 'work');
  if (own.next) return own;
  // A goal's last step starts from the very commit that it tests.
  if (!hasFailed(own.attempt) || task.role === 'verify') return { own: own.attempt, startFails: false };
  const start = trialOf(task, command, startOf(commitBefore(task), userCommit));
  if (start.next) return start;
  const maySandboxBeAtFault = own.attempt.sandbox === 'on' && userCommit !== undefined;
  const base = maySandboxBeAtFault && hasFailed(start.attempt) ? trialOf(task, command, 'base') : start;
  if (base.next) return base;
  const isNews = task.attempts.indexOf(base.attempt) > task.attempts.indexOf(own.attempt);
  if (maySandboxBeAtFault && base.attempt.sandbox === 'unfit' && isNews) return { next: { of: 'work' } };
  return { own: own.attempt, startFails: hasFailed(start.attempt) };
}

/** Whether this run of the task has seen the base pass that command only outside the sandbox. */
export const sawUnfit = (task: Task, command: string): boolean =>
  currentAttempts(task).some(
    (each) => each.trial?.of === 'base' && each.command === command && each.sandbox === 'unfit',
  );

/** The trial of the task's start, if it failed and nothing has changed since that could have mended it. */
export function failureOnBase(task: Task, attempts: readonly Attempt[] = task.attempts): Attempt | undefined {
  const checks = attempts.filter(({ step, startedAt }) => step === 'verify' && startedAt >= (task.retriedAt ?? ''));
  const last = checks.findLast(({ onBase }) => onBase);
  const { command } = checks.findLast(({ onBase }) => !onBase) ?? last ?? {};
  const commit = task.kind === 'goal' ? undefined : last?.trial?.commit;
  const isCurrent = commit === undefined || [task.startCommit, task.baseCommit].includes(commit);
  return hasFailed(last) && last?.command === command && isCurrent ? last : undefined;
}
