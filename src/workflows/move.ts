// A workflow is a task that holds no slot and runs nothing itself. Its steps are ordinary tasks, whose ids derive from
// its own, so that creating one twice collides harmlessly. What it does next depends only on it and them.

import type { Goal, NewTask, Pipeline, Task } from '../state/task.ts';
import { newTask } from '../state/task-file.ts';
import type { Phase } from '../state/transitions.ts';

export interface Move {
  create?: Task[];
  /** A finished merge, whose work goes on the goal's branch. */
  land?: Task;
  /** The workflow's Markdown, for plans/. */
  document?: string;
  /** Saved last. */
  fields?: Partial<Omit<Goal, 'kind' | 'status'> & Omit<Pipeline, 'kind' | 'status'>>;
  end?: Phase;
}

export function newStep(whole: Task, name: string, fields: Pick<Task, 'agent' | 'prompt'> & NewTask): Task {
  const { taskId, createdAt, chain, guest, confined } = whole;
  return newTask({ taskId: `${taskId}.${name}`, createdAt, partOf: taskId, chain, guest, confined, ...fields });
}

/** The first step that failed by itself, and not because of another. */
export function whatFailed(steps: readonly Task[]): string | undefined {
  const stopped = steps.filter(({ status }) => status === 'failed' || status === 'cancelled');
  const first = stopped.find(({ blockedBy }) => !blockedBy) ?? stopped[0];
  return first && `${first.taskId} ${first.status === 'failed' ? `failed: ${first.error}` : 'was cancelled'}`;
}
