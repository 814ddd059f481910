import { setTimeout as sleep } from 'node:timers/promises';
import { findDaemon } from '../daemon/find.ts';
import type { Directory } from '../state/directory.ts';
import { isWorkflow } from '../state/kinds.ts';
import { isFinished, openAttempt } from '../state/task.ts';
import { readTask } from '../state/task-file.ts';
import { TaskStore } from '../state/task-store.ts';
import { findTask } from '../views/find.ts';
import { reconcile } from '../views/snapshot.ts';
import type { Changed } from './change.ts';
import { change } from './change.ts';

/** Resolves once the task's processes are gone. */
export async function cancel(dir: Directory, typed: string): Promise<Changed> {
  const { taskId } = findTask(dir, typed);
  const changed = await change(dir, { type: 'cancel', taskId });
  const store = new TaskStore(dir);
  const hasLiveSteps = (): boolean =>
    isWorkflow(changed.task) &&
    changed.task.status === 'cancelled' &&
    !store.loadAll({ quick: true }).stepsOf(taskId).every(isFinished);
  while (openAttempt(changed.task)?.outcome === 'cancelled' || hasLiveSteps()) {
    await sleep(20);
    if (!findDaemon(dir)) await reconcile(dir);
    changed.task = readTask(dir, taskId);
  }
  return changed;
}
