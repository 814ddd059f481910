import { setTimeout as sleep } from 'node:timers/promises';
import { loadConfiguration } from '../rules/configuration.ts';
import type { Directory } from '../state/directory.ts';
import { Refusal } from '../state/errors.ts';
import type { Task } from '../state/task.ts';
import { TaskStore } from '../state/task-store.ts';
import { Reconciler } from './reconciler.ts';
import { recover, takeLock } from './take-over.ts';

/**
 * Does the daemon's bookkeeping once, for a command that finds none running.
 * Returns the tasks that it finished, or nothing if someone else holds the lock.
 */
export async function reconcileOnce(dir: Directory, store = new TaskStore(dir)): Promise<Task[] | undefined> {
  const configuration = loadConfiguration(dir);
  dir.create();
  const lock = await takeLock(dir, 'command');
  if (!lock) return undefined;
  const finished: Task[] = [];
  let again = true;
  const reconciler = new Reconciler({
    dir,
    store,
    configuration,
    role: 'command',
    lock,
    onWake: () => {
      again = true;
    },
    onFinish: (task) => finished.push(task),
  });
  try {
    store.loadAll();
    await recover(reconciler);
    reconciler.inbox.noticeAll();
    const lookAtAll = async (): Promise<void> => {
      reconciler.reconcile();
      for (const id of reconciler.trackers.keys()) reconciler.look(id);
      await reconciler.background.drain();
    };
    while (again) {
      again = false;
      await lookAtAll();
      reconciler.pass();
      await reconciler.background.drain();
      if (!reconciler.inbox.waiting) continue;
      const [setback] = reconciler.background.setbacks();
      if (setback) throw new Refusal(setback[1].message);
      again = true;
      await sleep(5);
    }
    return finished;
  } finally {
    await reconciler.background.drain();
    lock.release();
  }
}
