// git has no markers for a conflict in a binary file, or in one that a side deleted. It keeps one side, so an agent that
// does nothing has dropped the other without anyone choosing to.
import { unresolved } from '../git/combine.ts';
import { changedFiles } from '../git/diff.ts';
import type { Git } from '../git/git.ts';
import type { Task } from '../state/task.ts';
import { tipOf } from './ancestry.ts';

/** For the commit in which the conflicts were made. */
export async function unmarkedIn(git: Git, commit: string, conflicts: readonly string[]): Promise<Task['unmarked']> {
  const marked = await unresolved(git, commit, conflicts);
  const files = conflicts.filter((file) => !marked.includes(file));
  return files.length > 0 ? { commit, files } : undefined;
}

/** Those that nobody has touched since. */
export async function untouchedConflicts(git: Git, task: Task): Promise<string[]> {
  const to = task.unmarked && (await tipOf(git, task));
  if (!task.unmarked || !to) return [];
  const touched = await changedFiles(git, { from: task.unmarked.commit, to });
  return task.unmarked.files.filter((file) => !touched.includes(file));
}
