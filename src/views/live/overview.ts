import path from 'node:path';
import type { Directory } from '../../state/directory.ts';
import { isFinished, isForeground, isWorkflow, type Task, title } from '../../state/task.ts';
import type { TaskStore } from '../../state/task-store.ts';
import { DAY } from '../../text/time.ts';
import { describeProviders, type ProviderStatus } from '../providers.ts';
import type { QueueSnapshot } from '../snapshot.ts';
import type { Branches, Unmerged } from './branches.ts';
import { lastChange, newestFirst, rowOf, type TaskRow } from './task-row.ts';

export interface Group {
  total: number;
  /** The first few. */
  tasks: (TaskRow & { diff?: Unmerged['diff'] })[];
}

export interface Overview {
  project: string;
  daemon: { pid: number; open: boolean } | null;
  /** Work waits, and no daemon runs the queue. */
  needsRun: boolean;
  total: number;
  running: Group;
  waiting: Group;
  ready: Group;
  /** What failed in the last week, and what cannot be merged as it is. */
  attention: Group;
  providers: ProviderStatus[];
  problems: string[];
}

/** What the live views are worked out from. */
export interface ViewContext {
  dir: Directory;
  store: TaskStore;
  branches: Branches;
  snapshot: QueueSnapshot;
}

const SHOWN = 20;

export function describeTask({ store, branches, snapshot }: ViewContext, task: Task): Group['tasks'][number] {
  const { obstacle, diff } = branches.unmerged(task) ?? {};
  // A title says more than an id, except in a command or a file that the user must type.
  const named = (wait?: string): string | undefined =>
    wait?.startsWith('waits for ')
      ? wait.replace(/[^\s,]+/g, (word) => {
          const parent = task.after?.includes(word) && store.get(word);
          return parent ? `"${title(parent, 60)}"` : word;
        })
      : wait;
  const why = obstacle ?? named(snapshot.waitOf(task));
  return { ...rowOf(task, isWorkflow(task) ? store.stepsOf(task.taskId) : [], why), diff };
}

export function overview(context: ViewContext): Overview {
  const { dir, store, branches, snapshot } = context;
  const { daemon, configuration } = snapshot;
  const tasks = [...store.unsorted()].filter((task) => !isForeground(task));
  const open = store.active().filter((task) => !isForeground(task) && !isFinished(task));
  const waiting = open.filter(({ status }) => status === 'pending');
  const hasFailed = (task: Task): boolean =>
    task.status === 'failed' &&
    !task.discarded &&
    !task.merged &&
    !store.get(task.partOf ?? '') &&
    lastChange(task) > Date.now() - 7 * DAY;
  const group = (members: readonly Task[]): Group => ({
    total: members.length,
    tasks: members.slice(0, SHOWN).map((task) => describeTask(context, task)),
  });
  return {
    project: path.basename(dir.project),
    daemon: daemon ? { pid: daemon.pid, open: daemon.open } : null,
    needsRun:
      !daemon?.open && open.some(({ hold, caller, status }) => !hold && !caller && (status === 'pending' || !daemon)),
    total: tasks.length,
    running: group(open.filter(({ status }) => status === 'running')),
    waiting: group(waiting),
    ready: group(newestFirst(tasks.filter((task) => branches.isReady(task)))),
    attention: group(newestFirst(tasks.filter((task) => hasFailed(task) || branches.unmerged(task)?.obstacle))),
    providers: configuration ? describeProviders(configuration) : [],
    problems: snapshot.problems.slice(0, SHOWN).map(({ message }) => message),
  };
}
