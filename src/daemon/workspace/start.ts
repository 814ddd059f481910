// Where a task's branch begins.
import type { Git } from '../../git/git.ts';
import { currentBase, type Repository } from '../../git/repository.ts';
import { InputError } from '../../state/errors.ts';
import { isMerge, type Task } from '../../state/task.ts';
import type { TaskStore } from '../../state/task-store.ts';
import type { Context } from '../context.ts';
import { claimBranch } from './holds.ts';
import { baseTip, refOf, writersBefore } from './lineage.ts';
import { build, type Origin } from './origin.ts';
import { workToBring } from './parents-work.ts';
import { isReadOnly } from './place.ts';

/** The base's tip, with the parents' work as it now stands. */
export async function freshOrigin(git: Git, store: TaskStore, task: Task, baseCommit: string): Promise<Origin> {
  const parents = writersBefore(store, task);
  const { work } = await workToBring(git, store, parents, baseCommit);
  // A goal removes the branches of its own steps.
  for (const { task: parent, landedAs } of work)
    if (!landedAs && !parent.partOf && !(await git.commit(refOf(parent))))
      throw new InputError(
        `the branch of its parent ${parent.taskId} has been deleted. Bring it back with: agents open ${parent.taskId}, or remove it from "after" in the task's file. Then retry.`,
      );
  const follows = work.map(({ task: { taskId }, change, landedAs }) => ({
    taskId,
    from: change.from,
    head: change.to,
    carried: landedAs ? undefined : true,
  }));
  return { baseCommit, follows };
}

/** The fields of a task that begins. Nothing for a reader with no branch to read. */
export async function startingPoint(
  context: Context,
  repository: Repository,
  task: Task,
): Promise<Partial<Task> | undefined> {
  const { store } = context;
  const { git } = repository;
  const readOnly = isReadOnly(context, task);
  const goalBranch = task.role === 'plan' ? undefined : store.get(task.partOf ?? '')?.branch;
  if (readOnly && writersBefore(store, task).length === 0 && !goalBranch) return undefined;
  const base = goalBranch ?? task.base ?? (await currentBase(repository));
  const baseCommit = (await baseTip(git, base)) ?? (await rootCommit(repository, base));
  const origin = await freshOrigin(git.cached(), store, task, baseCommit);
  const { start, conflicts } = await build(git, origin);
  const fields = {
    base,
    baseCommit,
    head: start,
    // A merge's own change is what it brings to the goal.
    ...(task.role === 'merge'
      ? { startCommit: baseCommit }
      : { startCommit: start, follows: origin.follows.length > 0 ? origin.follows : undefined }),
    ...(conflicts.length > 0 && { conflicts, step: undefined }),
  };
  if (readOnly) return fields;
  const { branch, existing } = await claimBranch(context, repository, task, start);
  if (!existing || isMerge(task)) return { ...fields, branch, movingFrom: existing };
  // A branch left by an earlier task of the same name is continued, never overwritten.
  const fork = (await git.mergeBase(existing, start)) ?? existing;
  return { base, branch, baseCommit: fork, startCommit: fork, head: existing, update: true };
}

/** In a repository with no commits yet, work starts from an empty one. */
async function rootCommit(repository: Repository, base: string): Promise<string> {
  const { git } = repository;
  if (base !== (await currentBase(repository))) {
    throw new InputError(
      `its base, '${base}', no longer exists. Set "base" in the task's file to another branch, then retry it.`,
    );
  }
  return git.commitTree(await git.emptyTree(), [], 'Start from nothing');
}
