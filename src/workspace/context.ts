import type { Configuration } from '../rules/configuration.ts';
import { loadConfiguration } from '../rules/configuration.ts';
import type { Directory } from '../state/directory.ts';
import type { Task } from '../state/task.ts';
import { TaskStore } from '../state/task-store.ts';

/** Enough to read a task's workspace and branch. Any command can make one. */
export interface Reader {
  readonly dir: Directory;
  readonly store: TaskStore;
  readonly configuration: Configuration;
}

/** Only the lock's holder has one. */
export interface Writer extends Reader {
  /** Changes a task as its file stands at this moment, so that a hand edit is kept. Nothing if the file is gone. */
  update(id: string, change: (task: Task) => Task): Task | undefined;
  updateEach(ids: readonly string[], change: (task: Task) => Task): Task[];
  log(message: string, id?: string): void;
}

export const readerOf = (dir: Directory, store = new TaskStore(dir)): Reader => ({
  dir,
  store,
  configuration: loadConfiguration(dir),
});
