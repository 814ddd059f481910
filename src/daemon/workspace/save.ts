import { checkpoint, excludeLeftovers, ignoredWork, unsavedWork } from '../../git/checkpoint.ts';
import { nestedWork } from '../../git/nested.ts';
import { branchRef } from '../../git/repository.ts';
import { removeWorktree, type Worktree } from '../../git/worktree.ts';
import { ending } from '../../schedule/story.ts';
import { collectNotes } from '../../state/notes.ts';
import { type Attempt, type Task, title } from '../../state/task.ts';
import type { Reader } from '../context.ts';
import { filesTouched } from './changes.ts';
import { tipOf } from './lineage.ts';
import { baseFolder, isReadOnly, locate, type Workspace } from './place.ts';

/** Keeps what an attempt did. Only an agent's work is committed, never what setup, verify or a reviewer left. */
export async function saveWork(
  reader: Reader,
  workspace: Workspace,
  task: Task,
  attempt: Attempt,
): Promise<{ head?: string; changed?: boolean; unmerged?: string[] }> {
  const { repository, worktree } = workspace;
  if (attempt.onBase && repository) await removeWorktree(repository, baseFolder(reader, repository, task.taskId));
  if (attempt.step !== 'work') {
    if (worktree) await excludeLeftovers(worktree, { forGood: attempt.step === 'setup' });
    return {};
  }
  if (isReadOnly(reader, task)) return {};
  collectNotes(reader.dir, task, attempt.provider ?? 'agent', workspace.cwd);
  if (!repository || !task.branch || !task.head)
    return { changed: (await filesTouched(reader, workspace, attempt.startedAt)).length > 0 };
  if (worktree) {
    const message = `${title(task, 72)}\n\nAttempt ${task.attempts.length} of ${task.taskId}: ${ending({ ...attempt, reason: undefined })}.`;
    return checkpoint(worktree, branchRef(task.taskId), task.head, message);
  }
  // The worktree was deleted by hand, or was removed just before a crash.
  const head = await tipOf(repository.git, task);
  return { head, changed: head !== task.head };
}

/** What would be lost with a task's worktree, and is left out of a merge. */
export async function notOnBranch(worktree: Worktree | undefined, task: Task): Promise<string[]> {
  if (!worktree || !task.branch || !task.startCommit) return [];
  const [files, nested, head] = await Promise.all([
    unsavedWork(worktree),
    nestedWork(worktree, task.startCommit),
    worktree.git.commit('HEAD'),
  ]);
  const strayed = head && !(await worktree.git.isAncestor(head, branchRef(task.taskId)));
  // Ignored files are mostly build output, but when there is nothing else they are all that the agent made.
  const ignored = head === task.startCommit && !task.merged ? await ignoredWork(worktree) : [];
  return [...new Set([...files, ...nested, ...ignored, ...(strayed ? ['commits made off the branch'] : [])])];
}

/** Removes a finished task's worktree if all of it is on the branch. Returns the files that made it stay. */
export async function removeIfSaved(reader: Reader, task: Task): Promise<string[]> {
  const { kind, repository, worktree, top } = await locate(reader, task);
  if (kind !== 'worktree' || !repository) return [];
  // A cancel can come between the making of this one and its attempt.
  await removeWorktree(repository, baseFolder(reader, repository, task.taskId));
  const unsaved = await notOnBranch(worktree, task);
  if (unsaved.length === 0) await removeWorktree(repository, top);
  return unsaved;
}
