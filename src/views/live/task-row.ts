import { attemptsOf, lastGates } from '../../schedule/steps.ts';
import { holder } from '../../state/messages.ts';
import { type Attempt, openAttempt, type Status, type Task, title } from '../../state/task.ts';
import { oneLine } from '../../text/plain.ts';

/** A task as a list shows it. Its size is bounded, whatever the task holds. */
export interface TaskRow {
  taskId: string;
  title: string;
  /** Only its start. */
  prompt: string;
  status: Status;
  agent: string;
  kind?: Task['kind'];
  partOf?: string;
  createdAt: string;
  completedAt?: string;
  /** Those who worked on it, in order. */
  providers: string[];
  running?: { by: string; step: Attempt['step']; since: string; host?: string };
  /** Why it waits, or why it failed. */
  why?: string;
  verify?: 'passed' | 'failed';
  verdict?: Attempt['verdict'];
  merged: boolean;
}

/** A goal has no attempts of its own, so those of its `steps` speak for it. */
export function rowOf(task: Task, steps: readonly Task[] = [], why?: string): TaskRow {
  const { taskId, status, agent, kind, partOf, createdAt, completedAt } = task;
  const attempts = attemptsOf(task, steps);
  const { check, review } = lastGates(attempts);
  const open = openAttempt(task);
  const reason = why ?? (status === 'failed' ? task.error : undefined);
  return {
    taskId,
    title: title(task, 120),
    prompt: task.prompt.slice(0, 300),
    status,
    agent,
    kind,
    partOf,
    createdAt,
    completedAt,
    providers: [...new Set(attempts.flatMap(({ step, provider }) => (step === 'work' && provider) || []))],
    running: open && { by: holder(open), step: open.step, since: open.startedAt, host: open.host },
    why: reason && oneLine(reason, 400),
    verify: check && (check.outcome === 'ok' ? 'passed' : 'failed'),
    verdict: task.verdict ?? review?.verdict,
    merged: task.merged !== undefined && task.merged.head === task.head,
  };
}

export const lastChange = (task: Task): number => Date.parse(task.completedAt ?? task.createdAt);

export const newestFirst = (tasks: readonly Task[]): Task[] =>
  tasks
    .map((task) => ({ task, time: lastChange(task) }))
    .sort((a, b) => b.time - a.time)
    .map(({ task }) => task);
