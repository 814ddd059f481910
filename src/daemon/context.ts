import type { World } from '../schedule/world.ts';
import type { Directory } from '../state/directory.ts';
import type { Task } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import type { Configuration } from './configuration.ts';

/** Enough to read a task's workspace and branch. Any command can make one. */
export interface Reader {
  readonly dir: Directory;
  readonly store: TaskStore;
  readonly configuration: Configuration;
}

/** What each step of the lock's holder works with. */
export interface Context extends Reader {
  world(): World;
  /** Changes a task as its file stands at this moment, so that a hand edit is kept. Nothing if the file is gone. */
  update(id: string, change: (task: Task) => Task): Task | undefined;
  log(message: string, id?: string): void;
  /** Asks for another pass, and for another look at that task's attempt. */
  wake(id?: string): void;
}
