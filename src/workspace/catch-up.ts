// Brings a task up to date: its own change is laid on a fresh start, made of its base and its parents as they now stand.
import { applyChange, type Combined, commitMerge } from '../git/combine.ts';
import type { Git } from '../git/git.ts';
import type { Followed, Task, TaskChange } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { baseTip } from './ancestry.ts';
import { landingIn, versionOf } from './landed.ts';
import { build, type Origin, originOf } from './origin.ts';
import { hasLostStart, ownChange, ownChangeWith } from './own-change.ts';
import { freshOrigin } from './start.ts';
import { unmarkedIn } from './unmarked.ts';

const isSame = (a: Followed, b: Followed | undefined): boolean =>
  a.taskId === b?.taskId && a.head === b.head && Boolean(a.carried) === Boolean(b.carried);

/** Returns the task's new fields, and moves no branch. All of its work must be in `tip`. */
export async function caughtUp(git: Git, store: TaskStore, given: Task, tip: string): Promise<TaskChange> {
  const base = (await baseTip(git, given.base)) ?? given.baseCommit;
  if (!base) return {};
  const fresh = await freshOrigin(git, store, given, base);
  const { start, conflicts: between } = await build(git, fresh);
  const task = (await hasLostStart(git, given)) ? await withNewStart(git, given, start, tip) : given;
  const old = await originOf(git, store, task);
  const own = await ownChange(git, store, task, base);
  const isCurrent =
    task === given &&
    old.baseCommit === base &&
    old.follows.length === fresh.follows.length &&
    old.follows.every((each, index) => isSame(each, fresh.follows[index]));
  if (!own || isCurrent) return {};

  const landing = await landingIn(git, store, versionOf(task, own), base);
  const laid = landing ? { tree: await git.tree(start), conflicts: [] } : await applyChange(git, start, own);
  let merged: Combined = { tree: laid.tree, conflicts: [...new Set([...between, ...laid.conflicts])] };
  if (!landing && merged.conflicts.length > 0) {
    const whole = await withUnchangedParents(git, store, task, old, fresh);
    if (whole && whole.conflicts.length <= merged.conflicts.length) merged = whole;
  }

  const conflicts = [...new Set([...(task.conflicts ?? []), ...merged.conflicts])];
  const head = await newHead(git, task, merged, { start, tip, isReplaced: await hasDropped(git, store, old, fresh) });
  const parts = [...own.mergedParts, ...(landing ? [{ from: own.from, head: own.to, commit: landing }] : [])];
  return {
    baseCommit: base,
    follows: fresh.follows.length > 0 ? fresh.follows : undefined,
    mergedParts: parts.length > 0 ? parts : undefined,
    startCommit: start,
    head,
    unmarked: await unmarkedIn(git, head, merged.conflicts),
    conflicts: conflicts.length > 0 ? conflicts : undefined,
  };
}

/** The nearest that can be had to a start which git has collected is where the branch leaves the new one. */
async function withNewStart(git: Git, task: Task, start: string, tip: string): Promise<Task> {
  const fork =
    (await git.mergeBase(start, tip)) ?? (await git.commitTree(await git.emptyTree(), [], 'Start from nothing'));
  return { ...task, startCommit: fork, baseCommit: fork, follows: undefined, mergedParts: undefined };
}

/** The task may have resolved a conflict of its parents already. Laid on together with them, that stays resolved. */
async function withUnchangedParents(
  git: Git,
  store: TaskStore,
  task: Task,
  old: Origin,
  fresh: Origin,
): Promise<Combined | undefined> {
  const isUnchanged = (each: Followed) => each.carried && old.follows.some((before) => isSame(each, before));
  const ids = fresh.follows.filter(isUnchanged).map(({ taskId }) => taskId);
  const whole = ids.length > 0 && (await ownChangeWith(git, store, task, ids));
  if (!whole) return undefined;
  const { start, conflicts } = await build(git, {
    ...fresh,
    follows: fresh.follows.filter((each) => !isUnchanged(each)),
  });
  return conflicts.length > 0 ? undefined : applyChange(git, start, whole);
}

/** Whether the old start holds commits that the new one has let go of. */
async function hasDropped(git: Git, store: TaskStore, old: Origin, fresh: Origin): Promise<boolean> {
  if (!(await git.isAncestor(old.baseCommit, fresh.baseCommit))) return true;
  for (const seen of old.follows.filter(({ carried }) => carried)) {
    const now = fresh.follows.find(({ taskId, carried }) => carried && taskId === seen.taskId);
    const isKept =
      (now && (await git.isAncestor(seen.head, now.head))) || (await landingIn(git, store, seen, fresh.baseCommit));
    if (!isKept) return true;
  }
  return false;
}

/**
 * The branch keeps its history, unless that holds dropped commits. git would take those for merged and then reverted,
 * so a plain `git merge` of the branch would undo them wherever they came back.
 */
async function newHead(
  git: Git,
  task: Task,
  merged: Combined,
  { start, tip, isReplaced }: { start: string; tip: string; isReplaced: boolean },
): Promise<string> {
  const isOnStart = isReplaced || (await git.isAncestor(tip, start));
  if (isOnStart && merged.tree === (await git.tree(start))) return start;
  if (isOnStart) return commitMerge(git, merged, [start], `Lay the work of ${tip.slice(0, 12)} on ${task.base}`);
  if (merged.tree === (await git.tree(tip)) && (await git.isAncestor(start, tip))) return tip;
  return commitMerge(git, merged, [tip, start], `Merge ${task.base}`);
}
