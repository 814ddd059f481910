// A task's own change is one diff: from what it was built on, to the tip of its branch. `diff` shows it, a reviewer
// reads it, and `merge` lands it.
import { applyChange, mergeCommits, withFilesOf } from '../git/combine.ts';
import type { Range } from '../git/diff.ts';
import { findChange } from '../git/find-change.ts';
import type { Git } from '../git/git.ts';
import { Refusal } from '../state/errors.ts';
import type { Task } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { baseTip, tipOf } from './ancestry.ts';
import { landingIn } from './landed.ts';
import { build, originOf } from './origin.ts';

/** Its message names the task. */
export class LostStart extends Refusal {}

export interface OwnChange extends Range {
  /** The parts of the task's work that the diff leaves out, since they have been merged already. */
  mergedParts: NonNullable<Task['mergedParts']>;
}

export const hasLostStart = async (git: Git, { startCommit }: Task): Promise<boolean> =>
  startCommit !== undefined && !(await git.commit(startCommit));

/** `target` is where it is to land, by default its base. Nothing for a task with no commits. */
export async function ownChange(
  git: Git,
  store: TaskStore,
  task: Task,
  target?: string,
): Promise<OwnChange | undefined> {
  const { taskId, startCommit } = task;
  const to = await tipOf(git, task);
  if (!to || !startCommit) return undefined;
  if (await hasLostStart(git, task))
    throw new LostStart(
      `git no longer has the commit that task ${taskId} started from, so its own change cannot be told. To give it a new start: agents revise ${taskId}`,
    );
  let from = await withBaseTakenIn(git, store, task, startCommit, to);
  const mergedParts: OwnChange['mergedParts'] = [];
  const into = target ?? (await baseTip(git, task.base));
  if (!into) return { from, to, mergedParts };

  // It was merged, and has gone on from there.
  for (const head of new Set([task.head, task.merged?.head])) {
    if (!head || head === to || head === from) continue;
    if (!(await git.hasHistoryOf(head, from)) || !(await git.isAncestor(head, to))) continue;
    const commit = await landingIn(git, store, { taskId, from, head }, into);
    if (!commit) continue;
    mergedParts.push({ from, head, commit });
    from = head;
    break;
  }
  // It was merged and then brought up to date, so its start holds work of its own, which the target may lack.
  for (const part of task.mergedParts?.toReversed() ?? []) {
    if (await landingIn(git, store, { taskId, ...part }, into)) mergedParts.unshift(part);
    else {
      const undone = await applyChange(git, from, { from: part.head, to: part.from });
      // Where it cannot be told apart from later edits, those count as the task's too, and nothing is lost.
      const tree = await withFilesOf(git, undone.tree, part.from, undone.conflicts);
      from = await git.commitTree(tree, [from], `Leave out the work of ${taskId}`);
    }
  }
  return { from, to, mergedParts };
}

/** The task's own change together with those of some tasks that it carries. Nothing where that is no clean diff. */
export async function ownChangeWith(
  git: Git,
  store: TaskStore,
  task: Task,
  ids: readonly string[],
): Promise<Range | undefined> {
  const to = await tipOf(git, task);
  const { baseCommit, follows } = await originOf(git, store, task);
  const isCarried = (id: string): boolean => follows.some(({ taskId, carried }) => carried && taskId === id);
  // A branch that was rebased by hand may have lost them.
  if (!to || !task.startCommit || !ids.every(isCarried) || !(await git.hasHistoryOf(to, task.startCommit)))
    return undefined;
  const rest = follows.filter(({ taskId }) => !ids.includes(taskId));
  const { start, conflicts } = await build(git, { baseCommit, follows: rest });
  return conflicts.length > 0 ? undefined : { from: await withBaseTakenIn(git, store, task, start, to), to };
}

/** The user or the agent may have merged the base into the branch, or rebased onto it. The base's commits are not the task's. */
async function withBaseTakenIn(git: Git, store: TaskStore, task: Task, start: string, tip: string): Promise<string> {
  const base = tip === start ? undefined : await baseTip(git, task.base);
  const fork = base && (await git.mergeBase(base, tip));
  if (!fork || fork === start || fork === tip) return start;
  const { baseCommit } = await originOf(git, store, task);
  const carried = { from: baseCommit, to: start };

  if (!(await git.hasHistoryOf(tip, start))) {
    if (start === baseCommit) return fork;
    // The parents' commits were rebased with it, or were left behind.
    const { tree } = await applyChange(git, fork, carried);
    const commits = (await git.text(['log', '--format=%T %H', tip, `^${fork}`])).split('\n');
    return commits.findLast((row) => row.startsWith(`${tree} `))?.split(' ')[1] ?? fork;
  }
  if (await git.isAncestor(fork, start)) return start;
  if (await git.isAncestor(start, fork)) return fork;
  if ((await git.isAncestor(baseCommit, fork)) && (await findChange(git, carried, fork))) return fork;
  return git.commitTree((await mergeCommits(git, start, fork)).tree, [start, fork], 'Merge the base');
}
