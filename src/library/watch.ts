import { setTimeout as sleep } from 'node:timers/promises';
import type { Directory } from '../state/directory.ts';
import { TaskStore } from '../state/task-store.ts';

/** Yields the tasks as they stand, again and again. With `ref` false, it does not keep the process alive. */
export async function* watchTasks(
  dir: Directory,
  { signal, ref = true }: { signal?: AbortSignal; ref?: boolean } = {},
): AsyncGenerator<TaskStore> {
  const store = new TaskStore(dir).loadAll();
  for (;;) {
    signal?.throwIfAborted();
    const began = performance.now();
    store.loadAll({ quick: true });
    // A large queue is read less often, so that watching it stays cheap.
    const pause = Math.max(50, 20 * (performance.now() - began));
    yield store;
    await sleep(pause, undefined, { ref });
  }
}
