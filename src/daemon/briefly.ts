import { setTimeout as sleep } from 'node:timers/promises';
import type { Directory } from '../state/directory.ts';
import { Refusal } from '../state/errors.ts';
import type { Task } from '../state/task.ts';
import { TaskStore } from '../state/task-store.ts';
import { loadConfiguration } from './configuration.ts';
import { Keeper } from './keeper.ts';
import { recover, takeLock } from './take-over.ts';

/**
 * Does the daemon's bookkeeping once, for a command that finds none running.
 * Returns the tasks that it finished, or nothing if someone else holds the lock.
 */
export async function holdBriefly(dir: Directory, store = new TaskStore(dir)): Promise<Task[] | undefined> {
  const configuration = loadConfiguration(dir);
  dir.create();
  const lock = await takeLock(dir, 'command');
  if (!lock) return undefined;
  const finished: Task[] = [];
  let again = true;
  const keeper = new Keeper({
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
    await recover(keeper);
    keeper.inbox.noticeAll();
    const lookAtAll = async (): Promise<void> => {
      keeper.reconcile();
      for (const id of keeper.attendants.keys()) keeper.look(id);
      await keeper.jobs.drain();
    };
    while (again) {
      again = false;
      await lookAtAll();
      keeper.pass();
      await keeper.jobs.drain();
      if (!keeper.inbox.waiting) continue;
      const [setback] = keeper.jobs.setbacks();
      if (setback) throw new Refusal(setback[1].message);
      again = true;
      await sleep(5);
    }
    return finished;
  } finally {
    await keeper.jobs.drain();
    lock.release();
  }
}
