// Every change of a task's status.

import { iso } from '../text/time.ts';
import type { Attempt } from './attempt.ts';
import type { Status, Task } from './task.ts';
import { openAttempt } from './task.ts';

/** A status, with the data that is true only in it. A goal or a pipeline runs with no attempt. */
export type Phase =
  | { status: 'pending' | 'complete' | 'cancelled' }
  | { status: 'running'; attempt?: Attempt }
  | { status: 'failed'; error: string; blockedBy?: string };

/** Another tool may complete a pending task, and `discard` cancels one that has finished. */
const NEXT: Record<Status, Status[]> = {
  pending: ['pending', 'running', 'complete', 'failed', 'cancelled'],
  running: ['pending', 'complete', 'failed', 'cancelled'],
  complete: ['pending', 'cancelled'],
  failed: ['pending', 'cancelled'],
  cancelled: ['pending', 'cancelled'],
};

export function transition(task: Task, to: Phase, now = Date.now()): Task {
  const { status } = to;
  if (!NEXT[task.status].includes(status))
    throw new Error(`Task ${task.taskId} cannot go from ${task.status} to ${status}.`);
  const next = { ...task, status, pid: undefined, blockedBy: undefined };
  if (to.status === 'pending' || to.status === 'running') {
    // A hand edit to "pending" leaves these behind, so they are cleared again when it runs.
    const open = { ...next, error: undefined, completedAt: undefined, discarded: undefined };
    return to.status === 'running' && to.attempt
      ? { ...open, pid: to.attempt.pid, attempts: [...task.attempts, to.attempt] }
      : open;
  }
  // The counts are cleared here, so that editing the status back to "pending" works as `retry` does.
  const counts = {
    tries: undefined,
    repairs: undefined,
    gatesOnly: undefined,
    fromAttempt: task.attempts.length || undefined,
  };
  const own = status === 'complete' ? { step: undefined } : to;
  // A check of a base is removed once its caller has gone.
  const caller = task.kind === 'check' ? task.caller : undefined;
  return { ...next, ...counts, ...own, caller, question: undefined, completedAt: iso(now) };
}

export function phaseOf(task: Task): Phase {
  const { status, error = 'failed', blockedBy } = task;
  if (status === 'failed') return { status, error, blockedBy };
  return status === 'running' ? { status, attempt: openAttempt(task) } : { status };
}

export const waiting = (task: Task): Task => transition(task, { status: 'pending' });

export const cancelled = (task: Task): Task => transition(task, { status: 'cancelled' });

export const failed = (task: Task, error: string): Task => transition(task, { status: 'failed', error });

/** Whatever it was, it runs on with the attempts that it has. */
export const resumed = (task: Task): Task => transition(waiting(task), { status: 'running' });

/** The daemon died before it gave the go-ahead, so the attempt is struck out and uses no try. */
export const neverBegan = (task: Task): Task => waiting({ ...task, attempts: task.attempts.slice(0, -1) });

export function blocked(task: Task, { taskId, status }: Task): Task {
  const error = `its parent ${taskId} ${status === 'failed' ? 'failed' : 'was cancelled'}`;
  return transition(task, { status: 'failed', error, blockedBy: taskId });
}

export function withAttempt(task: Task, fields: Partial<Attempt>): Task {
  const last = task.attempts.at(-1);
  return last ? { ...task, attempts: task.attempts.with(-1, { ...last, ...fields }) } : task;
}
