import { isFinished, type Task } from '../state/task.ts';
import type { World } from './world.ts';

/** The parent whose failure fails this task, if there is one. */
export function failedParent(task: Task, find: World['find']): Task | undefined {
  return (task.after ?? [])
    .map(find)
    .find(
      (parent): parent is Task =>
        typeof parent === 'object' && (parent.status === 'failed' || parent.status === 'cancelled'),
    );
}

export function unfinishedParents(task: Task, find: World['find']): string[] {
  return (task.after ?? []).filter((id) => {
    const parent = find(id);
    return typeof parent !== 'object' || parent.status !== 'complete';
  });
}

/** The unfinished tasks that these wait for, directly or not, and these themselves. Each maps to the task that named it. */
export function withAncestors(ids: Iterable<string>, find: World['find']): Map<string, string | undefined> {
  const found = new Map<string, string | undefined>([...ids].map((id) => [id, undefined]));
  for (const id of found.keys()) {
    const task = find(id);
    if (typeof task !== 'object' || isFinished(task)) continue;
    for (const parent of unfinishedParents(task, find)) if (!found.has(parent)) found.set(parent, id);
  }
  return found;
}

/** The ids from this task, through its parents, back to itself. */
export function cycleThrough(task: Task, find: World['find']): string[] | undefined {
  const namedBy = withAncestors(unfinishedParents(task, find), find);
  if (!namedBy.has(task.taskId)) return undefined;
  const cycle: string[] = [];
  for (let id: string | undefined = task.taskId; id !== undefined; id = namedBy.get(id)) cycle.unshift(id);
  return [task.taskId, ...cycle];
}
