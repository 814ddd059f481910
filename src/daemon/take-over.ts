// What a new holder of the lock does before anything else, since the last one may have died at any point.

import { findRepository } from '../git/repository.ts';
import { GIT_MARKER } from '../process/environment.ts';
import { deadHolder, type Holder, type Lock, tryLock } from '../process/lock.ts';
import { stopTree } from '../process/tree.ts';
import type { Directory } from '../state/directory.ts';
import { messageOf } from '../state/errors.ts';
import { SECOND } from '../text/time.ts';
import { checkWorktrees } from '../workspace/folders.ts';
import { holdEarlierTasks } from '../workspace/holds.ts';
import { finishLanding } from '../workspace/landing.ts';
import type { Context } from './context.ts';

/** Ends every git that a dead holder left running. Asked politely, git removes its locks and a half-made worktree. */
export async function stopOrphans(dir: Directory): Promise<Holder | undefined> {
  const dead = deadHolder(dir.path('run'));
  if (dead?.token)
    await stopTree({ supervisor: dead, marker: `${GIT_MARKER}=${dead.token}` }, { ask: 'everyone', grace: 2 * SECOND });
  return dead;
}

/** The orphans go first, while the lock still names their parent, so that dying here does not lose track of them. */
export async function takeLock(dir: Directory, role: Holder['role']): Promise<Lock | undefined> {
  const dead = await stopOrphans(dir);
  return deadHolder(dir.path('run'))?.token === dead?.token ? tryLock(dir.path('run'), role) : takeLock(dir, role);
}

/** Trouble here is logged and stops nothing: whatever needs the step meets that trouble again, and reports it. */
export async function recover(context: Context): Promise<void> {
  const report = (error: unknown): undefined => void context.log(`could not tidy up: ${messageOf(error)}`);
  const repository = await findRepository(context.dir.project).catch(report);
  if (!repository) return;
  for (const step of [checkWorktrees, holdEarlierTasks, finishLanding]) await step(context, repository).catch(report);
}
