import path from 'node:path';
import type { Category } from '../../readiness/category.ts';
import { isCurrent, listedTasks } from '../../readiness/examine.ts';
import { isListed } from '../../state/kinds.ts';
import type { Task } from '../../state/task.ts';
import { isFinished } from '../../state/task.ts';
import { DAY } from '../../text/time.ts';
import { allProviders } from '../providers.ts';
import type { ViewContext } from '../summary.ts';
import { categorize } from '../summary.ts';
import type { TaskRows } from './task-row.ts';
import { newestFirst, pageOf } from './task-row.ts';

export type Overview = ReturnType<typeof overview>;

const SHOWN = 20;

/** `ready` and `attention` are those of the report. `running` and `waiting` go by status, so a task can be in two lists. */
export function overview(context: ViewContext) {
  const { dir, store, snapshot, workOf } = context;
  const { daemon, configuration } = snapshot;
  const open = store.active().filter((task) => isListed(task) && !isFinished(task));
  const from = Date.now() - DAY;
  const current = listedTasks(store).filter((task) => isCurrent(task, workOf?.(task), from));
  const groups = new Map(current.map((task) => [task, categorize(context, task)?.group]));
  const page = (tasks: readonly Task[]): TaskRows => pageOf(context, tasks, 0, SHOWN);
  const inGroup = (group: Category['group']): Task[] =>
    newestFirst(current.filter((task) => groups.get(task) === group));
  return {
    project: path.basename(dir.project),
    daemon: daemon ? { pid: daemon.pid, open: daemon.open } : null,
    /** Work waits, and no daemon runs the queue. */
    needsRun:
      !daemon?.open && open.some(({ hold, caller, status }) => !hold && !caller && (status === 'pending' || !daemon)),
    total: [...store.unsorted()].filter((task) => isListed(task)).length,
    running: page(open.filter(({ status }) => status === 'running')),
    waiting: page([...new Set([...snapshot.startOrder(), ...open.filter(({ status }) => status === 'pending')])]),
    ready: page(inGroup('ready')),
    // A long queue that only waits for `run` must not push a failure off the page.
    attention: page(inGroup('attention').sort((a, b) => Number(isFinished(b)) - Number(isFinished(a)))),
    providers: configuration ? allProviders(configuration, daemon) : [],
    problems: snapshot.problems.slice(0, SHOWN).map(({ message }) => message),
  };
}
