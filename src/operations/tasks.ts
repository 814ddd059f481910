// Changes to existing tasks. Each is a request, carried out by the lock's holder.
import { setTimeout as sleep } from 'node:timers/promises';
import { durationOf } from '../config/when.ts';
import { findDaemon } from '../daemon/find.ts';
import { identify } from '../process/identity.ts';
import type { Directory } from '../state/directory.ts';
import { InputError, Refusal } from '../state/errors.ts';
import { MB } from '../state/files.ts';
import { isWorkflow } from '../state/kinds.ts';
import { addNote } from '../state/notes.ts';
import type { Request } from '../state/requests.ts';
import { isFinished, openAttempt, type Task } from '../state/task.ts';
import { readTask } from '../state/task-file.ts';
import { TaskStore } from '../state/task-store.ts';
import { findId, findTask } from '../views/find.ts';
import { reconcile } from '../views/snapshot.ts';
import { ask } from './ask.ts';
import { stopDaemon } from './daemon.ts';
import { type Origin, originFromEnvironment } from './origin.ts';

export interface Changed {
  task: Task;
  remarks: string[];
}

async function change(dir: Directory, request: Extract<Request, { taskId: string }>): Promise<Changed> {
  const { remarks } = await ask(dir, request);
  return { task: readTask(dir, request.taskId), remarks };
}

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

export const retry = (dir: Directory, typed: string): Promise<Changed> =>
  change(dir, { type: 'retry', taskId: findId(dir, typed) });

export const release = (dir: Directory, typed: string): Promise<Changed> =>
  change(dir, { type: 'release', taskId: findId(dir, typed) });

export const discard = (dir: Directory, typed: string): Promise<Changed> =>
  change(dir, { type: 'discard', taskId: findId(dir, typed) });

const MAX_NOTE = MB / 16;

function checkNote(text: string, what: string): void {
  if (!text.trim()) throw new InputError(`The ${what} is empty. Put it in quotes after the task's id.`);
  if (Buffer.byteLength(text) > MAX_NOTE)
    throw new InputError(
      `The ${what} is over the limit of 64 KB. Put the material in a file in the project, and name that.`,
    );
}

/** Continues a finished task on its branch. Without feedback, it is only brought up to date with its base and parents. */
export function revise(
  dir: Directory,
  typed: string,
  feedback: string | undefined,
  { update = true, wait = false } = {},
): Promise<Changed> {
  const text =
    feedback ??
    (update
      ? 'What this work builds on has changed, and has been merged in. Make sure that the work still fits it.'
      : '');
  checkNote(text, 'feedback');
  return change(dir, {
    type: 'revise',
    taskId: findId(dir, typed),
    feedback: text,
    update,
    caller: wait ? identify(process.pid) : undefined,
  });
}

/** Leaves a note for the task's next holder. */
export function note(
  dir: Directory,
  typed: string,
  text: string,
  { origin = originFromEnvironment(), author }: { origin?: Origin; author?: string } = {},
): Task {
  const task = findTask(dir, typed);
  checkNote(text, 'note');
  // A note is an instruction to whoever reads it.
  if (origin?.access === 'read-only' && origin.taskId !== task.taskId)
    throw new Refusal('A read-only task can leave notes only on itself.');
  dir.create();
  addNote(dir, task, author ?? (origin ? `task ${origin.taskId}` : 'the user'), text);
  return task;
}

/** Squashes each task onto the current branch: all of them, or none. */
export async function merge(dir: Directory, typed: readonly string[]): Promise<{ tasks: Task[]; remarks: string[] }> {
  const { taskIds, remarks } = await ask(dir, {
    type: 'merge',
    taskIds: [...new Set(typed.map((id) => findId(dir, id)))],
  });
  return { tasks: taskIds.map((id) => readTask(dir, id)), remarks };
}

export async function prune(dir: Directory, olderThan: string): Promise<{ removed: string[]; remarks: string[] }> {
  const before = Date.now() - durationOf(olderThan, '--older-than');
  const { taskIds = [], remarks = [] } = dir.exists() ? await ask(dir, { type: 'prune', before }) : {};
  return { removed: taskIds, remarks };
}

export interface Stopped {
  pid?: number;
  running: Task[];
  cancelled: Task[];
}

/** Ends the daemon. Attempts go on, unless `all` cancels their tasks. */
export async function stop(dir: Directory, { all = false } = {}): Promise<Stopped> {
  if (!dir.exists()) return { running: [], cancelled: [] };
  dir.create();
  const pid = await stopDaemon(dir);
  const running = new TaskStore(dir).loadAll().active().filter(openAttempt);
  if (!all) return { pid, running, cancelled: [] };
  const results = await Promise.allSettled(running.map(({ taskId }) => cancel(dir, taskId)));
  // A refusal means that the task finished first.
  const failure = results.find((result) => result.status === 'rejected' && !(result.reason instanceof Refusal));
  if (failure?.status === 'rejected') throw failure.reason;
  return {
    pid,
    running: [],
    cancelled: results.flatMap((result) => (result.status === 'fulfilled' ? result.value.task : [])),
  };
}
