// Queues a task for each routine whose time has come.

import type { Routine } from '../config/routines.ts';
import { findRepository } from '../git/repository.ts';
import { isOutstanding } from '../readiness/outstanding.ts';
import { findAgent } from '../rules/configuration.ts';
import { dueAt, recordFor } from '../schedule/routines.ts';
import { type RoutineRecord, readRoutineRecords, writeRoutineRecords } from '../state/routine-records.ts';
import { sourceOf } from '../state/source.ts';
import { copiesOf, createTasks, newTask } from '../state/task-file.ts';
import { oneLine } from '../text/plain.ts';
import { iso } from '../text/time.ts';
import type { BackgroundWork } from './background-work.ts';
import type { Context } from './context.ts';

/** Not a possible task id, since those are file names. */
const ROUTINE_JOB = '/routine';

/** It goes by the wall clock at each look, and so needs no timer to have run while the machine slept. */
export class Routines {
  readonly #context: Context;
  readonly #background: BackgroundWork;
  #records?: RoutineRecord[];
  /** Working a time out costs too much to do on every pass. */
  readonly #times = new WeakMap<RoutineRecord, number>();
  /** When the next one is due, as of the last look. */
  dueAt = Infinity;

  constructor(context: Context, background: BackgroundWork) {
    this.#context = context;
    this.#background = background;
  }

  get isQueueing(): boolean {
    return this.#background.isRunning(ROUTINE_JOB);
  }

  queueDue(now = Date.now()): void {
    if (!this.#background.isFree(ROUTINE_JOB)) return;
    const context = this.#context;
    const known = this.#records ?? readRoutineRecords(context.dir);
    this.#records = known;
    const all = context.configuration.settings.routine.map((routine) => {
      const record = recordFor(routine, known, now);
      const time = this.#times.get(record) ?? dueAt(record);
      this.#times.set(record, time);
      // One whose agent is unknown is reported, and stays due until that is mended.
      return { routine, record, time: findAgent(routine.agent, context.configuration) ? time : Infinity };
    });
    this.dueAt = Math.min(...all.map(({ time }) => time));
    const isAsKnown = all.length === known.length && all.every(({ record }) => known.includes(record));
    if (isAsKnown && this.dueAt > now) return;

    const work = async (): Promise<void> => {
      const records: RoutineRecord[] = [];
      for (const { routine, record, time } of all)
        records.push(time > now ? record : { ...record, upTo: now, heldBy: await queue(context, routine, time) });
      writeRoutineRecords(context.dir, records);
      this.#records = records;
    };
    this.#background.start([ROUTINE_JOB], work, () => context.wake());
  }
}

/** Returns the id of the earlier task that stands in the way, if one does. */
async function queue(context: Context, routine: Routine, time: number): Promise<string | undefined> {
  const { dir, store } = context;
  const { name, agent, prompt } = routine;
  const source = { type: 'routine', name, dueAt: iso(time) } as const;
  const own = store
    .loadAll()
    .all()
    .flatMap((task) => {
      const from = sourceOf(task);
      return from?.type === 'routine' && from.name === name ? { task, dueAt: from.dueAt } : [];
    });
  // The last daemon was killed after it had queued this, and before it could record that.
  if (own.some((each) => each.dueAt === source.dueAt)) return undefined;

  const git = (await findRepository(dir.project))?.git.cached();
  for (const { task: earlier } of own.reverse()) {
    if (!(await isOutstanding(git, store, earlier))) continue;
    context.log(`routine '${oneLine(name)}' is passed over, since this task is unfinished or unmerged`, earlier.taskId);
    return earlier.taskId;
  }
  const tasks = copiesOf(dir, newTask({ agent, prompt, source }), 1);
  if (!createTasks(dir, tasks)) return queue(context, routine, time);
  for (const { taskId } of tasks) {
    store.load(taskId);
    context.log(`queued by routine '${oneLine(name)}'`, taskId);
  }
  return undefined;
}
