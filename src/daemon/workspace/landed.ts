// Whether a branch has a task's change, however it got there.
import { findChange, findRewritten } from '../../git/find-change.ts';
import type { Git } from '../../git/git.ts';
import type { Followed } from '../../state/task.ts';
import type { TaskStore } from '../../state/task-store.ts';
import { oneLine } from '../../text/plain.ts';

/** The line by which a commit of `merge` names its task. */
export const taskTrailer = (id: string): string => `Task: ${oneLine(id)}`;

/** The commit of `target` that took this version of a task's change. Later edits to its lines make no difference. */
export async function landingIn(
  git: Git,
  store: TaskStore,
  { taskId, from, head }: Followed,
  target: string,
): Promise<string | undefined> {
  const task = store.load(taskId);
  const recorded = [task?.merged, ...(task?.mergedParts ?? [])].find((merge) => merge?.head === head)?.commit;
  if (recorded && (await git.isAncestor(recorded, target))) return recorded;
  if (await git.isAncestor(head, target)) return head;
  const found =
    (recorded && (await findRewritten(git, recorded, taskTrailer(taskId), target))) ||
    (await findChange(git, { from, to: head }, target));
  if (found) return found;

  // A child that was squashed in whole has brought it, perhaps with its lines changed.
  for (const child of store.unsorted()) {
    const carries = child.follows?.some((each) => each.carried && each.taskId === taskId && each.head === head);
    if (!carries || !child.baseCommit || !child.head) continue;
    const commit = await findChange(git, { from: child.baseCommit, to: child.head }, target);
    if (commit) return commit;
  }
  return undefined;
}
