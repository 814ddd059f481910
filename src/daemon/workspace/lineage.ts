// How a task's commits stand to its base and to its parents'.
import type { Squashed } from '../../git/combine.ts';
import type { Range } from '../../git/diff.ts';
import type { Git } from '../../git/git.ts';
import { branchRef } from '../../git/repository.ts';
import type { Task } from '../../state/task.ts';
import type { TaskStore } from '../../state/task-store.ts';

/** The branch, which has any commits that the user added, or else the last checkpoint. */
export async function tipOf(git: Git, task: Task): Promise<string | undefined> {
  if (!task.head) return undefined;
  return (task.branch && (await git.commit(branchRef(task.taskId)))) || git.commit(task.head);
}

/** A branch first, since git would prefer a tag of the same name. */
export async function baseTip(git: Git, base: string): Promise<string | undefined> {
  return (await git.commit(`refs/heads/${base}`)) ?? git.commit(base);
}

/** The task's own changes. */
export async function rangeOf(git: Git, task: Task): Promise<Range | undefined> {
  const to = await tipOf(git, task);
  const start = task.startCommit;
  if (!to || !start) return undefined;
  if (to === task.head) return { from: start, to };
  // The user may have merged the base in, or rebased onto it.
  const base = task.base && (await baseTip(git, task.base));
  const fork = base && (await git.text(['merge-base', base, to], { allow: [1] }));
  const moved = fork && fork !== to && ((await git.isAncestor(start, fork)) || !(await git.isAncestor(start, to)));
  return { from: moved ? fork : start, to };
}

/** The tasks and all that they follow, parents first. */
export function family(store: TaskStore, tasks: readonly Task[]): Task[] {
  const seen = new Set<string>();
  const visit = (task: Task | undefined): Task[] => {
    if (!task || seen.has(task.taskId)) return [];
    seen.add(task.taskId);
    return [...(task.after ?? []).flatMap((id) => visit(store.load(id))), task];
  };
  return tasks.flatMap(visit);
}

export const squashesOf = (store: TaskStore, tasks: readonly Task[]): Squashed[] =>
  family(store, tasks).flatMap(({ merged }) => merged ?? []);

/** Whether everything up to `tip` is in `target`, through `merge` or through the user's own git. */
export async function isMergedInto(git: Git, task: Task, tip: string, target: string): Promise<boolean> {
  return (
    (task.merged?.head === tip && (await git.isAncestor(task.merged.commit, target))) || git.isAncestor(tip, target)
  );
}

/** Whether the task's branch holds changes that have been merged nowhere that we know of. */
export async function hasUnmergedWork(git: Git, task: Task): Promise<boolean> {
  const tip = task.branch && (await tipOf(git, task));
  if (!tip || tip === task.startCommit) return false;
  // The branch that it was merged into may since have been reset.
  if (
    task.merged?.head === tip &&
    (await git.text(['branch', '--all', '--contains', task.merged.commit], { allow: [129] }))
  )
    return false;
  for (const target of [task.base && (await baseTip(git, task.base)), await git.commit('HEAD')]) {
    if (target && (await git.isAncestor(tip, target))) return false;
  }
  return true;
}
