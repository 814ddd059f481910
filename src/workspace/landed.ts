// Whether a branch has a task's change, however it got there.
import { changedFiles, isEmpty, type Range } from '../git/diff.ts';
import { findChange, findRewritten } from '../git/find-change.ts';
import type { Git } from '../git/git.ts';
import type { Followed, Task } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { oneLine } from '../text/plain.ts';

/** The line by which a commit of `merge` names its task. */
export const taskTrailer = (id: string): string => `Task: ${oneLine(id)}`;

/** A task's change, in the form in which a child records it. */
export const versionOf = ({ taskId }: Task, { from, to }: Range): Followed => ({ taskId, from, head: to });

/** The commit that is on record as having taken this version of the task. */
export const recordedLanding = (task: Task | undefined, head: string): string | undefined =>
  [task?.merged, ...(task?.mergedParts ?? [])].find((merge) => merge?.head === head)?.commit;

/** The commit of `target` that took this version of a task's change. Later edits to its lines make no difference. */
export async function landingIn(
  git: Git,
  store: TaskStore,
  version: Followed,
  target: string,
): Promise<string | undefined> {
  const { taskId, from, head } = version;
  const task = store.load(taskId);
  // The user may have merged the batch's branch by hand.
  const recorded = recordedLanding(task, head) ?? commitInBatch(store, task, head);
  if (recorded && (await git.isAncestor(recorded, target))) return recorded;
  if (await git.isAncestor(head, target)) return head;
  return (
    (recorded && (await findRewritten(git, recorded, taskTrailer(taskId), target))) ||
    (await findChange(git, { from, to: head }, target, (commit) => hasParents(git, store, task, commit))) ||
    (await landingWithGoal(git, store, task, head, target)) ||
    landingWithChild(git, store, version, target)
  );
}

/** Only for one whose conflict was settled there, since any other is known by its content. */
function commitInBatch(store: TaskStore, task: Task | undefined, head: string): string | undefined {
  const { members = [], commits = [] } = store.batchOf(task?.base)?.batchRound ?? {};
  const member = members.find((each) => each.taskId === task?.taskId && each.head === head);
  return commits.find(({ taskId, resolution, joined }) => taskId === member?.taskId && (resolution ?? joined))?.commit;
}

/** A task cannot have landed before the work that it was built on. Each parent answers for its own. */
async function hasParents(git: Git, store: TaskStore, task: Task | undefined, commit: string): Promise<boolean> {
  const carried = task?.follows?.filter((each) => each.carried) ?? [];
  const direct = carried.filter(({ taskId }) => task?.after?.includes(taskId));
  for (const parent of direct.length > 0 ? direct : carried)
    if (!(await isEmpty(git, { from: parent.from, to: parent.head })) && !(await landingIn(git, store, parent, commit)))
      return false;
  return true;
}

async function landingWithGoal(
  git: Git,
  store: TaskStore,
  step: Task | undefined,
  head: string,
  target: string,
): Promise<string | undefined> {
  const { taskId, startCommit: from, merged, head: last } = store.get(step?.partOf ?? '') ?? {};
  const whole = merged?.head ?? last;
  if (!taskId || !from || !whole || !(await git.isAncestor(head, whole))) return undefined;
  return landingIn(git, store, { taskId, from, head: whole }, target);
}

/** A child that was squashed in whole has brought it, perhaps with its lines changed. */
async function landingWithChild(
  git: Git,
  store: TaskStore,
  { taskId, from, head }: Followed,
  target: string,
): Promise<string | undefined> {
  for (const child of store.unsorted()) {
    const carries = child.follows?.some((each) => each.carried && each.taskId === taskId && each.head === head);
    if (!carries || !child.baseCommit || !child.head) continue;
    const whole = { from: child.baseCommit, to: child.head };
    const commit = await findChange(git, whole, target);
    const kept = new Set(commit ? await changedFiles(git, whole) : []);
    if (commit && (await changedFiles(git, { from, to: head })).every((file) => kept.has(file))) return commit;
  }
  return undefined;
}
