import type { Directory } from '../state/directory.ts';
import { InputError } from '../state/errors.ts';
import type { Task } from '../state/task.ts';
import type { FollowOptions } from './follow.ts';
import { followOne } from './follow.ts';
import type { StartOptions } from './start.ts';
import { startOne } from './start.ts';

export type GoalOptions = Omit<StartOptions, 'agent' | 'after' | 'here' | 'fields'> & { draft?: boolean };

export async function startGoal(dir: Directory, goal: string, { draft, ...options }: GoalOptions): Promise<Task> {
  if (draft && options.at) throw new InputError('--draft plans now, so it cannot go with --at.');
  return startOne(dir, goal, { ...options, fields: { kind: 'goal', draft } });
}

export async function runGoal(dir: Directory, goal: string, options: GoalOptions & FollowOptions): Promise<Task> {
  const since = Date.now();
  return followOne(dir, await startGoal(dir, goal, { ...options, wait: true }), { ...options, since });
}
