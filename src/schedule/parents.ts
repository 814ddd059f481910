import { isPlanned } from '../state/kinds.ts';
import { isFinished, isMerge, type Task } from '../state/task.ts';
import type { SchedulerInput } from './input.ts';

/** The step that merges a goal's task into the goal's branch. A revised task is merged again. */
export const mergeIdOf = ({ taskId, revisions }: Task): string =>
  `${taskId}.merge${revisions ? revisions.length + 1 : ''}`;

/** A goal's task starts from the goal's branch, so it also waits for its parents to be merged there. */
function awaited(task: Task, find: SchedulerInput['find']): string[] {
  return (task.after ?? []).flatMap((id) => {
    const parent = isPlanned(task) && find(id);
    const isToMerge =
      typeof parent === 'object' && parent.partOf === task.partOf && parent.status === 'complete' && parent.branch;
    return isToMerge ? [id, mergeIdOf(parent)] : id;
  });
}

/** The parent whose failure fails this task, if there is one. */
export function failedParent(task: Task, find: SchedulerInput['find']): Task | undefined {
  if (!task.after) return undefined;
  return awaited(task, find)
    .map(find)
    .find(
      (parent): parent is Task =>
        typeof parent === 'object' && (parent.status === 'failed' || parent.status === 'cancelled'),
    );
}

export function unfinishedParents(task: Task, find: SchedulerInput['find']): string[] {
  return awaited(task, find).filter((id) => {
    const parent = find(id);
    if (typeof parent !== 'object' || parent.status !== 'complete') return true;
    const goal = isMerge(parent) && find(parent.partOf ?? '');
    return typeof goal === 'object' && !(goal.kind === 'goal' && goal.landed?.includes(id));
  });
}

/** The unfinished tasks that these wait for, directly or not, and these themselves. Each maps to the task that named it. */
export function withAncestors(
  ids: Iterable<string>,
  find: SchedulerInput['find'],
  stepsOf?: (id: string) => Task[],
): Map<string, string | undefined> {
  const found = new Map<string, string | undefined>([...ids].map((id) => [id, undefined]));
  for (const id of found.keys()) {
    const task = find(id);
    if (typeof task !== 'object' || isFinished(task)) continue;
    const steps = stepsOf?.(id).map(({ taskId }) => taskId) ?? [];
    for (const parent of [...unfinishedParents(task, find), ...steps]) if (!found.has(parent)) found.set(parent, id);
  }
  return found;
}

/** The ids from this task, through its parents, back to itself. */
export function cycleThrough(task: Task, find: SchedulerInput['find']): string[] | undefined {
  const namedBy = withAncestors(unfinishedParents(task, find), find);
  if (!namedBy.has(task.taskId)) return undefined;
  const cycle: string[] = [];
  for (let id: string | undefined = task.taskId; id !== undefined; id = namedBy.get(id)) cycle.unshift(id);
  return [task.taskId, ...cycle];
}
