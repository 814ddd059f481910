import fs from 'node:fs';
import { disownWorktree } from '../git/worktree.ts';
import type { Task, TaskChange } from '../state/task.ts';
import type { Reader } from './context.ts';
import { locate, type Workspace } from './locate.ts';

/**
 * An external attempt cannot be stopped, and may go on writing. So it is left its folder, and the task moves to a fresh
 * one that starts from the last checkpoint. Returns the fields that say so. Safe to repeat.
 */
export async function revoke(reader: Reader, { kind, top, repository }: Workspace, task: Task): Promise<TaskChange> {
  if (kind === 'project') return {};
  const fields = { generation: (task.generation ?? 0) + 1, prepared: undefined };
  if (repository) await disownWorktree(repository, top);
  else if (fs.existsSync(top)) {
    // Outside git there is no checkpoint to go back to.
    const fresh = await locate(reader, { ...task, ...fields });
    await fs.promises.cp(top, fresh.top, { recursive: true, verbatimSymlinks: true });
  }
  return fields;
}
