// How a task's commits stand to its base and to its parents'.
import { type Squashed, tryMerge } from '../../git/combine.ts';
import type { Range } from '../../git/diff.ts';
import type { Git } from '../../git/git.ts';
import { branchName, branchRef } from '../../git/repository.ts';
import { Refusal } from '../../state/errors.ts';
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
  if (to === start) return { from: start, to };
  // The user or the agent may have merged the base in, or rebased onto it.
  const base = task.base && (await baseTip(git, task.base));
  const fork = base && (await git.text(['merge-base', base, to], { allow: [1] }));
  if (!fork || fork === start || fork === to) return { from: start, to };
  const moved = (await git.isAncestor(start, fork)) || !(await git.isAncestor(start, to));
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

/** Also what the tasks started from, so that a merge brings no commit that the user has dropped, or made on another branch. */
export const notTheirsToBring = (store: TaskStore, tasks: readonly Task[]): Squashed[] => [
  ...squashesOf(store, tasks),
  ...family(store, tasks).flatMap(({ after, startCommit }) =>
    startCommit && !after?.length ? { head: startCommit } : [],
  ),
];

/** Whether everything up to `tip` is in `target`, through `merge` or through the user's own git. */
export async function isMergedInto(git: Git, task: Task, tip: string, target: string): Promise<boolean> {
  return (
    (task.merged?.head === tip && (await git.isAncestor(task.merged.commit, target))) || git.isAncestor(tip, target)
  );
}

export type Standing =
  | { state: 'empty' | 'deleted' | 'merged' }
  /** `conflicts` are with its base. */
  | { state: 'unmerged'; conflicts: string[] };

/** Whether the task's branch holds changes that have been merged nowhere that we know of. */
export async function standingOf(git: Git, store: TaskStore, task: Task): Promise<Standing> {
  if (!task.branch) return { state: 'empty' };
  const tip = await git.commit(branchRef(task.taskId));
  if (!tip) return { state: task.merged ? 'merged' : 'deleted' };
  if (tip === task.startCommit) return { state: task.merged ? 'merged' : 'empty' };
  if (task.merged?.head === tip) {
    // The branch that it was merged into may since have been reset.
    const list = ['branch', '--all', '--format=%(refname)', '--contains', task.merged.commit];
    const holders = (await git.text(list, { allow: [129] })).split('\n');
    if (holders.some((name) => name && !name.endsWith(`/${branchName(task.taskId)}`))) return { state: 'merged' };
  }
  // Checking a task's branch out, to try it, merges nothing.
  const current = await git.text(['symbolic-ref', '--quiet', 'HEAD'], { allow: [1] });
  if (current && !current.startsWith('refs/heads/agents/') && (await git.isAncestor(tip, current)))
    return { state: 'merged' };
  const base = task.base && (await baseTip(git, task.base));
  if (!base) return { state: 'unmerged', conflicts: [] };
  if (await git.isAncestor(tip, base)) return { state: 'merged' };
  // It adds nothing once the user has picked or squashed it themselves. An old git cannot tell.
  const trial = await tryMerge(git, base, tip, notTheirsToBring(store, [task])).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
  });
  return trial?.empty ? { state: 'merged' } : { state: 'unmerged', conflicts: trial?.conflicts ?? [] };
}
