import { setTimeout as sleep } from 'node:timers/promises';
import type { Configuration } from '../daemon/configuration.ts';
import { withAncestors } from '../schedule/parents.ts';
import { beginning, conclusion, ending } from '../schedule/story.ts';
import type { Directory } from '../state/directory.ts';
import { Refusal } from '../state/errors.ts';
import { lastStop } from '../state/run-state.ts';
import { currentAttempts, isFinished, type Task, title } from '../state/task.ts';
import { TaskStore } from '../state/task-store.ts';
import { ask } from './ask.ts';
import { findDaemon } from './daemon.ts';
import { reconcile, type Survey, survey } from './survey.ts';

export type FollowEvent = { message: string } & (
  | { type: 'attempt' | 'waiting' | 'finished'; task: Task }
  | { type: 'notice' }
);

export interface FollowOptions {
  /** The tasks, as they stood when the caller last saw them. What has happened since is told. */
  tasks: readonly Task[];
  /** `queue` also follows tasks that are added later. `foreground` is for a task that the caller has just started. */
  mode: 'queue' | 'tasks' | 'foreground';
  onEvent?: (event: FollowEvent) => void;
}

/** Follows tasks until nothing more can happen to them, keeping a daemon alive for that long. Returns them as they end up. */
export async function follow(dir: Directory, options: FollowOptions): Promise<Task[]> {
  const { mode, onEvent = () => {} } = options;
  const stop = lastStop(dir);
  const store = new TaskStore(dir).loadAll();
  const narrators = new Map(options.tasks.map((task) => [task.taskId, new Narrator(task, onEvent)]));
  const known = new Set(
    store
      .all()
      .filter(isFinished)
      .map(({ taskId }) => taskId),
  );
  const reported = new Set(store.problems().map(({ message }) => message));
  let configuration: Configuration | undefined;
  let wasOpen = mode === 'queue';
  let servedBy = mode === 'queue' ? findDaemon(dir)?.pid : undefined;
  let quietLooks = 0;

  for (;;) {
    const began = performance.now();
    if (!dir.exists()) throw new Refusal(`The state directory ${dir.root} was deleted.`);
    store.loadAll({ quick: true });
    for (const task of mode === 'queue' ? store.all() : []) {
      if (!narrators.has(task.taskId) && !known.has(task.taskId) && !task.hold)
        narrators.set(task.taskId, new Narrator({ ...task, attempts: [] }, onEvent));
    }
    const view = survey(dir, store, configuration);
    configuration = view.configuration;
    const tasks = [...narrators.keys()].flatMap((id) => store.get(id) ?? []);
    for (const task of tasks) narrators.get(task.taskId)?.tell(task, view, quietLooks > 0 && servedBy !== undefined);
    for (const { message } of view.problems)
      if (!reported.has(message) && reported.add(message)) onEvent({ type: 'notice', message });

    const open = tasks.filter((task) => !isFinished(task) || view.isMoving(task));
    if (open.length === 0 && tasks.length === narrators.size) return tasks;
    if (lastStop(dir) !== stop)
      throw new Refusal('The daemon was stopped, so nothing more will start. Go on with: agents run');
    wasOpen = view.daemon?.open ?? wasOpen;
    const canMove = open.some(view.isMoving);
    // A daemon that serves only these tasks exits by itself once they are stuck.
    if (open.length > 0 && (servedBy === undefined || (view.daemon?.pid !== servedBy && (canMove || view.daemon)))) {
      if (servedBy !== undefined && !view.daemon && wasOpen)
        onEvent({ type: 'notice', message: 'The daemon died. Starting another.' });
      if (wasOpen && !view.daemon) await ask(dir, { type: 'open', path: process.env.PATH ?? '' });
      const taskIds = [
        ...withAncestors(
          open.map(({ taskId }) => taskId),
          (id) => store.get(id),
        ).keys(),
      ];
      if (mode !== 'queue') await ask(dir, { type: 'serve', taskIds, foreground: mode === 'foreground' });
      else if (view.daemon && !view.daemon.open) await ask(dir, { type: 'open', path: process.env.PATH ?? '' });
      servedBy = findDaemon(dir)?.pid ?? 0;
      continue;
    }
    // Files are read one at a time, so one look can catch a change half made.
    quietLooks = canMove ? 0 : quietLooks + 1;
    if (quietLooks > 3) return [...narrators.values()].map(({ task }) => task);
    await sleep(Math.max(50, 10 * (performance.now() - began)));
  }
}

/** For `wait`: settles what has ended, then follows the rest. */
export async function waitFor(
  dir: Directory,
  ids: readonly string[],
  onEvent: FollowOptions['onEvent'],
): Promise<Task[]> {
  const { store } = await reconcile(dir);
  return follow(dir, { tasks: ids.flatMap((id) => store.get(id) ?? []), mode: 'tasks', onEvent });
}

/** Turns the changes in one task's file into events. */
class Narrator {
  task: Task;
  readonly #emit: (event: FollowEvent) => void;
  #told: number;
  #concluded = false;
  #wait?: string;

  constructor(task: Task, emit: (event: FollowEvent) => void) {
    this.task = task;
    this.#emit = emit;
    this.#told = task.attempts.length;
  }

  /** With `stuck`, nothing is about to change, so even a wait that needs a person is worth telling. */
  tell(task: Task, view: Survey, stuck: boolean): void {
    this.task = task;
    this.#told = Math.min(this.#told, task.attempts.length);
    for (; this.#told < task.attempts.length; this.#told++)
      this.#emit({ type: 'attempt', task, message: beginning(task, this.#told) });
    if (isFinished(task) && !this.#concluded) this.#emit({ type: 'finished', task, message: conclusion(task) });
    this.#concluded = isFinished(task);

    const wait = (view.isMoving(task) ? !view.isQueued(task) : stuck) ? view.waitOf(task) : undefined;
    if (wait && wait !== this.#wait) {
      const last = currentAttempts(task).at(-1);
      this.#emit({
        type: 'waiting',
        task,
        message: `${last ? `${ending(last)}; ` : ''}"${title(task)}"${wait.startsWith('waits') ? '' : ':'} ${wait}`,
      });
    }
    this.#wait = wait ?? (task.status === 'pending' ? this.#wait : undefined);
  }
}
