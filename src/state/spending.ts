// What the queue has used of its budget. It is counted from the tasks' files, so a new daemon comes to the same sum.

import * as z from 'zod/mini';
import { iso } from '../text/time.ts';
import type { Directory } from './directory.ts';
import { writeAtomic } from './files.ts';
import { isForeground } from './kinds.ts';
import type { Task } from './task.ts';
import { readRecord } from './validate.ts';

export interface Spending {
  attempts: number;
  tokens: number;
}

const usesSchema = z.lazy(() => z.array(z.object({ taskId: z.string(), startedAt: z.string(), tokens: z.number() })));

/** One attempt of a provider. */
type Use = z.output<typeof usesSchema>[number];

const fileOf = (dir: Directory): string => dir.path('run', 'removed-attempts.json');

/** Those of these tasks, and of any that have been removed, which began at `from` or later. */
function usesSince(dir: Directory, tasks: Iterable<Task>, from: number): Use[] {
  const since = iso(from);
  const uses = (readRecord(fileOf(dir), usesSchema) ?? []).filter(({ startedAt }) => startedAt >= since);
  for (const task of tasks)
    for (const { provider, startedAt, tokens } of task.attempts)
      if (provider && startedAt >= since && !isForeground(task))
        uses.push({ taskId: task.taskId, startedAt, tokens: tokens ? tokens.input + tokens.output : 0 });
  // A kill may have come between remembering a task and removing it.
  return [...new Map(uses.map((use) => [`${use.taskId} ${use.startedAt}`, use])).values()];
}

export function spendingBetween(dir: Directory, tasks: Iterable<Task>, from: number, to: number): Spending {
  const uses = usesSince(dir, tasks, from).filter(({ startedAt }) => Date.parse(startedAt) < to);
  return { attempts: uses.length, tokens: uses.reduce((sum, { tokens }) => sum + tokens, 0) };
}

/** For the lock's holder, before it removes the tasks, which must not give their share of the budget back. */
export function rememberSpending(dir: Directory, tasks: Iterable<Task>, from: number): void {
  const uses = usesSince(dir, tasks, from);
  if (uses.length > 0) writeAtomic(fileOf(dir), `${JSON.stringify(uses)}\n`);
}
