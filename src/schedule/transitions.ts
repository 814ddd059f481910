// Every change of a task's status.
//
//   pending   -> running              began
//   running   -> pending | finished   ended, neverBegan
//   pending   -> failed               blocked, failed
//   pending   -> cancelled            cancelled
//   finished  -> pending              retried, revised

import type { Rules } from '../rules/rules.ts';
import { type Attempt, failsOnBase, isFault, isForeground, type Task } from '../state/task.ts';
import { count } from '../text/amounts.ts';
import { iso } from '../text/time.ts';
import { awaitsBaseCheck } from './steps.ts';

export function began(task: Task, attempt: Attempt): Task {
  // A hand edit to "pending" leaves these behind.
  const fresh = { ...task, error: undefined, completedAt: undefined, blockedBy: undefined, discarded: undefined };
  return { ...fresh, status: 'running', pid: attempt.pid, attempts: [...task.attempts, attempt] };
}

export function withAttempt(task: Task, fields: Partial<Attempt>): Task {
  const last = task.attempts.at(-1);
  return last ? { ...task, attempts: task.attempts.with(-1, { ...last, ...fields }) } : task;
}

export const waiting = (task: Task): Task => ({ ...task, status: 'pending', pid: undefined });

/** The daemon died before it gave the go-ahead, so the attempt is struck out and uses no try. */
export const neverBegan = (task: Task): Task => waiting({ ...task, attempts: task.attempts.slice(0, -1) });

/** The counts are cleared here, so that editing the status back to "pending" works as `retry` does. */
function finished(task: Task, status: Task['status'], now: number): Task {
  const cleared = {
    pid: undefined,
    tries: undefined,
    repairs: undefined,
    blockedBy: undefined,
    caller: undefined,
    fromAttempt: task.attempts.length || undefined,
  };
  return { ...task, ...cleared, status, completedAt: iso(now) };
}

export const completed = (task: Task, now: number): Task => ({ ...finished(task, 'complete', now), step: undefined });

export const failed = (task: Task, error: string, now: number): Task => ({ ...finished(task, 'failed', now), error });

export const cancelled = (task: Task, now: number): Task => finished(task, 'cancelled', now);

export function blocked(task: Task, parent: Task, now: number): Task {
  const how = parent.status === 'failed' ? 'failed' : 'was cancelled';
  return { ...failed(task, `its parent ${parent.taskId} ${how}`, now), blockedBy: parent.taskId };
}

export function retried(task: Task): Task {
  return { ...waiting(task), error: undefined, completedAt: undefined, blockedBy: undefined, discarded: undefined };
}

export function revised(task: Task, feedback: string, update: boolean): Task {
  return {
    ...retried(task),
    step: undefined,
    revisions: [...(task.revisions ?? []), feedback],
    update: update || undefined,
  };
}

/** Where a task goes once its last attempt has an outcome. `chainLength` counts the providers that could have run that step. */
export function ended(task: Task, rules: Rules, chainLength: number, now: number): Task {
  const attempt = task.attempts.at(-1);
  if (!attempt?.outcome || attempt.outcome === 'cancelled') return cancelled(task, now);
  const { step, outcome, reason = outcome } = attempt;
  const goTo = (next: Task['step']): Task => waiting({ ...task, step: next, tries: undefined });

  const tryAgain = (): Task => {
    const tries = (task.tries ?? 0) + 1;
    if (tries < (isForeground(task) ? 1 : 2) * Math.max(1, chainLength)) return waiting({ ...task, tries });
    return failed(
      task,
      `gave up after ${tries} ${tries === 1 ? 'try' : 'tries'} at ${step}. The last, by ${attempt.provider ?? step}: ${reason}`,
      now,
    );
  };
  const repair = (why: string): Task => {
    const used = task.repairs ?? 0;
    if (used < rules.repairs) return { ...goTo(undefined), repairs: used + 1 };
    return failed({ ...task, step: undefined }, `after ${count(used, 'repair')}, ${why}`, now);
  };
  const review = (): Task => (rules.reviewChain ? goTo('review') : completed(task, now));

  // A worker runs one attempt, and the coordinator decides what follows from it.
  if (task.kind === 'remote' && (step !== 'setup' || outcome !== 'ok')) return completed(task, now);
  if (isFault(outcome) || attempt.lostConversation || attempt.released) return waiting(task);
  switch (step) {
    case 'setup':
      if (outcome === 'ok') return waiting({ ...task, prepared: true, tries: undefined });
      // The agent resolves the conflicts first, and setup then runs again.
      if (outcome === 'error' && task.conflicts) return waiting(task);
      return outcome === 'lost' ? tryAgain() : failed(task, `setup failed: ${reason}`, now);
    case 'work':
      if (attempt.invalidPlan) return repair(`its plan is invalid: ${reason}`);
      if (outcome !== 'ok') return tryAgain();
      return rules.verify ? goTo('verify') : review();
    case 'verify': {
      if (!attempt.onBase && outcome === 'ok') return review();
      if (!attempt.onBase && outcome === 'lost') return tryAgain();
      if (awaitsBaseCheck(task)) return goTo('verify');
      // It may pass only when all of the goal is done, and the goal's last step sees to that.
      if (task.partOf && failsOnBase(task)) return review();
      const own = task.attempts.findLast((earlier) => earlier.step === 'verify' && !earlier.onBase);
      return repair(`verify fails${failsOnBase(task) ? ', as it does on the base commit' : ''}: ${own?.reason}`);
    }
    case 'review':
      if (outcome !== 'ok') return tryAgain();
      return attempt.verdict === 'approved'
        ? completed(task, now)
        : repair(`${attempt.provider} rejects the work: ${reason}`);
  }
}
