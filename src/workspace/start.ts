// Where a task's branch begins.
import type { Git } from '../git/git.ts';
import { currentBase, type Repository } from '../git/repository.ts';
import { InputError } from '../state/errors.ts';
import { isPlanned } from '../state/kinds.ts';
import type { TaskChange } from '../state/task.ts';
import { isMerge, type Task } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { baseTip, isBranchDeleted, writersBefore } from './ancestry.ts';
import type { Writer } from './context.ts';
import { claimBranch } from './holds.ts';
import { versionOf } from './landed.ts';
import { isReadOnly } from './locate.ts';
import { build, type Origin } from './origin.ts';
import { workToBring } from './parents-work.ts';
import { unmarkedIn } from './unmarked.ts';

/** A goal's task gets the work of the goal's other tasks through the goal's branch. */
const parentsOf = (store: TaskStore, task: Task): Task[] =>
  writersBefore(store, task).filter(({ partOf }) => !isPlanned(task) || partOf !== task.partOf);

/** Less those whose branch the user has deleted, which count as discarded. */
async function standingParents(git: Git, store: TaskStore, task: Task): Promise<Task[]> {
  const parents: Task[] = [];
  for (const parent of parentsOf(store, task))
    parents.push(...((await isBranchDeleted(git, parent)) ? await standingParents(git, store, parent) : [parent]));
  return parents;
}

/** The base's tip, with the parents' work as it now stands. A task that has yet to begin must have all of it. */
export async function freshOrigin(git: Git, store: TaskStore, task: Task, baseCommit: string): Promise<Origin> {
  const parents = task.head || task.revisions ? await standingParents(git, store, task) : parentsOf(store, task);
  const { work } = await workToBring(git, store, parents, baseCommit, task.partOf);
  for (const { task: parent, landedAs } of work)
    if (!landedAs && (await isBranchDeleted(git, parent)))
      throw new InputError(
        `the branch of ${parent.taskId}, which it follows, has been deleted. Bring it back with: agents open ${parent.taskId}. Then retry.`,
      );
  const follows = work.map(({ task: parent, change, landedAs }) => ({
    ...versionOf(parent, change),
    carried: landedAs ? undefined : true,
  }));
  return { baseCommit, follows };
}

/** The fields of a task that begins. Nothing for a reader with no branch to read. */
export async function startingPoint(
  context: Writer,
  repository: Repository,
  task: Task,
): Promise<TaskChange | undefined> {
  const { store } = context;
  const { git } = repository;
  const readOnly = isReadOnly(context, task);
  const goalBranch = task.role === 'plan' ? undefined : store.get(task.partOf ?? '')?.branch;
  if (readOnly && parentsOf(store, task).length === 0 && !goalBranch) return undefined;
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
    ...(conflicts.length > 0 && { conflicts, step: undefined, unmarked: await unmarkedIn(git, start, conflicts) }),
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
