import type { Git } from '../git/git.ts';
import { isFinished, type Task } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { standingOf } from '../workspace/standing.ts';

/** Whether a task is unfinished or its work unmerged, so that its source must not be queued again. */
export async function isOutstanding(git: Git | undefined, store: TaskStore, task: Task): Promise<boolean> {
  if (!isFinished(task)) return true;
  if (!git || !task.branch) return false;
  // Work that git cannot make sense of is not known to be merged.
  const standing = await standingOf(git, store, task).catch(() => undefined);
  return !standing || standing.state === 'unmerged';
}
