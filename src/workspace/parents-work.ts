// Which earlier tasks' work has to come along with a task, and whether it still stands as the task knew it.
import { isEmpty } from '../git/diff.ts';
import type { Git } from '../git/git.ts';
import { isPlanned } from '../state/kinds.ts';
import { type Followed, isFinished, type Task } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { family, isBranchDeleted, tipOf, writersBefore } from './ancestry.ts';
import { landingIn, recordedLanding, versionOf } from './landed.ts';
import { originOf } from './origin.ts';
import { type OwnChange, ownChange } from './own-change.ts';

/** A task that was built on work which is neither in the target nor what its parent now stands for. */
export interface Stale {
  taskId: string;
  parent: string;
  cause: 'removed' | 'discarded' | 'deleted' | 'revising' | 'changed' | 'incomplete';
}

export interface Work {
  task: Task;
  change: OwnChange;
  /** The commit of the target that has it already. */
  landedAs?: string;
  /** The tasks whose work it needs, and the target lacks. */
  needs: string[];
}

/**
 * The work of the tasks and of all that they need, parents first, each as it now stands. `stale` is parents first too.
 * `goal` is given when the target is a goal's branch, which has all that the goal's own tasks were built on.
 */
export async function workToBring(
  git: Git,
  store: TaskStore,
  tasks: readonly Task[],
  target: string | undefined,
  goal?: string,
): Promise<{ work: Work[]; stale: Stale[] }> {
  const named = new Set(tasks.map(({ taskId }) => taskId));
  const visited = new Set<string>();
  const work: Work[] = [];
  const stale: Stale[] = [];
  const landing = async (version: Followed) => target && landingIn(git, store, version, target);

  const currentVersion = async (task: Task): Promise<Followed | undefined> => {
    const change = await ownChange(git, store, task, target);
    return change && versionOf(task, change);
  };

  async function builtOn(task: Task): Promise<Followed[]> {
    const { follows } = await originOf(git, store, task);
    if (!isPlanned(task) || task.partOf === goal) return follows;
    const siblings = writersBefore(store, task).filter(({ partOf }) => partOf === task.partOf);
    return [...follows, ...(await Promise.all(siblings.map(currentVersion))).filter((each) => each !== undefined)];
  }

  /** Whether the target has that version only inside a later one, against which the child's gates have not run. */
  async function isOvertaken(parent: Task, seen: Followed): Promise<boolean> {
    if (!seen.carried || !parent.branch || recordedLanding(parent, seen.head)) return false;
    const now = await currentVersion(parent);
    return now !== undefined && now.head !== seen.head && Boolean(parent.merged ?? (await landing(now)));
  }

  async function visit(task: Task): Promise<void> {
    const { taskId } = task;
    if (visited.has(taskId)) return;
    visited.add(taskId);
    const change = await ownChange(git, store, task, target);
    if (!change) return;
    const landedAs = await landing(versionOf(task, change));
    const needs: string[] = [];
    const own: Stale[] = [];
    for (const seen of landedAs ? [] : await builtOn(task)) {
      const parent = store.load(seen.taskId);
      if (await isEmpty(git, { from: seen.from, to: seen.head })) continue;
      if ((await landing(seen)) && !(parent && (await isOvertaken(parent, seen)))) continue;
      const cause = await whyStale(git, parent, seen, named.has(seen.taskId));
      if (cause) own.push({ taskId, parent: seen.taskId, cause });
      if (!parent || cause === 'discarded' || cause === 'deleted') continue;
      needs.push(seen.taskId);
      await visit(parent);
    }
    stale.push(...own);
    work.push({ task, change, landedAs, needs });
  }

  for (const { taskId } of family(store, tasks)) {
    const task = tasks.find((each) => each.taskId === taskId);
    if (task) await visit(task);
  }
  return { work, stale };
}

/** By naming a parent, the user takes it although it has failed, or its branch is gone. */
async function whyStale(
  git: Git,
  parent: Task | undefined,
  seen: Followed,
  isNamed: boolean,
): Promise<Stale['cause'] | undefined> {
  if (!parent) return 'removed';
  if (!parent.branch) return 'discarded';
  if (!isFinished(parent)) return 'revising';
  if (!isNamed && (await isBranchDeleted(git, parent))) return 'deleted';
  if ((await tipOf(git, parent)) !== seen.head) return 'changed';
  return parent.status === 'complete' || isNamed ? undefined : 'incomplete';
}

const CAUSES: Record<Stale['cause'], string> = {
  removed: 'whose file is gone or cannot be read',
  discarded: 'which has been discarded',
  deleted: 'whose branch has been deleted',
  revising: 'which is being revised',
  changed: 'which has changed since',
  incomplete: 'which is no longer complete',
};

/** Why `subject` cannot land, in words that follow its name, and what to do. The task that is stale may be one that it follows. */
export function explainStale({ taskId, parent, cause }: Stale, subject: string): { why: string; next: string } {
  const isGone = cause === 'removed' || cause === 'discarded' || cause === 'deleted';
  const whose = taskId === subject ? '' : `follows ${taskId}, which `;
  return {
    why: `${whose}is stale: it was built on ${parent}, ${CAUSES[cause]}`,
    next:
      cause === 'incomplete'
        ? `finish that with \`agents retry ${parent}\``
        : `${isGone ? 'take that work out of it' : 'bring it up to date'} with \`agents revise ${taskId}\``,
  };
}
