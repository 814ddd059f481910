// What a task started from: a commit of its base, with the changes of the tasks that it follows laid on it.
import { applyChange, commitMerge } from '../git/combine.ts';
import type { Git } from '../git/git.ts';
import { isPlanned } from '../state/kinds.ts';
import { authors, type Followed, isMerge, type Task } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { baseTip, family, tipOf } from './ancestry.ts';

export interface Origin {
  baseCommit: string;
  /** Parents first. */
  follows: Followed[];
}

/** Lays the carried changes on the base. A conflict is committed with its markers, for an agent to resolve. */
export async function build(
  git: Git,
  { baseCommit, follows }: Origin,
): Promise<{ start: string; conflicts: string[] }> {
  let start = baseCommit;
  const conflicts = new Set<string>();
  for (const { taskId, from, head } of follows.filter(({ carried }) => carried)) {
    if (from === start) {
      start = head;
      continue;
    }
    const merged = await applyChange(git, start, { from, to: head });
    for (const file of merged.conflicts) conflicts.add(file);
    // A commit in the history whose changes are not in the files would make git itself undo them, in a later merge.
    const parents = (await git.hasHistoryOf(start, from)) ? [start, head] : [start];
    start = await commitMerge(git, merged, parents, `Merge the work of ${taskId}`);
  }
  return { start, conflicts: [...conflicts] };
}

/** For a task that has begun. */
export async function originOf(git: Git, store: TaskStore, task: Task): Promise<Origin> {
  const { baseCommit, follows = [], startCommit = '' } = task;
  if (baseCommit) return { baseCommit, follows };
  const isPlain = !task.after?.length || isPlanned(task) || isMerge(task);
  return isPlain ? { baseCommit: startCommit, follows } : originFromHistory(git, store, task, startCommit);
}

/** An earlier release recorded only the start. What cannot be told from the history is taken as stale, which is safe. */
async function originFromHistory(git: Git, store: TaskStore, task: Task, start: string): Promise<Origin> {
  const base = await baseTip(git, task.base);
  const baseCommit = (base && (await git.mergeBase(base, start))) || start;
  const follows: Followed[] = [];
  for (const parent of family(store, [task]).slice(0, -1)) {
    const { taskId, merged, startCommit } = parent;
    if (parent.here || (!parent.branch && parent.kind !== 'goal' && authors(parent).length === 0)) continue;
    const tip = await tipOf(git, parent);
    if (merged && (await git.isAncestor(merged.commit, start)))
      follows.push({ taskId, from: startCommit ?? merged.head, head: merged.head });
    else if (tip && startCommit && (await git.isAncestor(tip, start)))
      follows.push({ taskId, from: startCommit, head: tip, carried: !(await git.isAncestor(tip, baseCommit)) });
    else if (baseCommit !== start) {
      const seen = merged && (await git.isAncestor(merged.head, start)) ? merged.head : start;
      follows.push({ taskId, from: baseCommit, head: seen, carried: true });
    }
  }
  return { baseCommit, follows };
}
