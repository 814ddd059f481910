import { rangeOf, standingOf } from '../../daemon/workspace/lineage.ts';
import { type DiffSize, diffSize } from '../../git/diff.ts';
import { branchRef, findRepository } from '../../git/repository.ts';
import type { Directory } from '../../state/directory.ts';
import type { Task } from '../../state/task.ts';
import type { TaskStore } from '../../state/task-store.ts';
import { newestFirst } from './task-row.ts';

export interface Unmerged {
  conflicts: string[];
  diff?: DiffSize;
}

/** Each costs several git commands. Older branches are judged by their tips alone. */
const EXAMINED = 50;

const mayWait = (task: Task): boolean =>
  task.status === 'complete' && task.branch !== undefined && !task.partOf && !task.discarded;

/** Which tasks' branches wait to be merged. It answers at once from what it knows, and asks git only in `refresh`. */
export class Branches {
  readonly #dir: Directory;
  readonly #store: TaskStore;
  readonly #known = new WeakMap<Task, { asOf: string; unmerged?: Unmerged }>();
  /** The tips as they were when each task, in its present state, was last looked for. */
  readonly #tips = new WeakMap<Task, string | undefined>();

  constructor(dir: Directory, store: TaskStore) {
    this.#dir = dir;
    this.#store = store;
  }

  unmerged(task: Task): Unmerged | undefined {
    if (!mayWait(task)) return undefined;
    const known = this.#known.get(task);
    if (known) return known.unmerged;
    const tip = this.#tips.has(task) ? this.#tips.get(task) : task.head;
    return tip && tip !== task.startCommit && tip !== task.merged?.head ? { conflicts: [] } : undefined;
  }

  /** Yields whenever it has learnt something. */
  async *refresh(): AsyncGenerator<void> {
    const tasks = [...this.#store.unsorted()].filter(mayWait);
    const git = tasks.length > 0 ? (await findRepository(this.#dir.project))?.git : undefined;
    const listing = await git?.text(['for-each-ref', '--format=%(refname) %(objectname) %(HEAD)', 'refs/heads']);
    const refs = (listing ?? '').split('\n').map((line) => line.split(' '));
    const tips = new Map(refs.map(([name, tip]) => [name, tip]));
    const tipOf = (task: Task): string | undefined => tips.get(branchRef(task.taskId));
    const current = refs.find(([, , mark]) => mark === '*')?.join();
    const asOf = (task: Task): string => [tipOf(task), tips.get(`refs/heads/${task.base}`), current].join();

    const examined = new Set(newestFirst(tasks.filter(tipOf)).slice(0, EXAMINED));
    for (const task of tasks) {
      this.#tips.set(task, tipOf(task));
      if (!tipOf(task)) this.#known.delete(task);
    }
    yield;
    for (const task of examined) {
      if (!git || this.#known.get(task)?.asOf === asOf(task)) continue;
      const standing = await standingOf(git, this.#store, task);
      const range = standing.state === 'unmerged' ? await rangeOf(git, task) : undefined;
      const diff = range && (await diffSize(git, range));
      const unmerged = standing.state === 'unmerged' ? { conflicts: standing.conflicts, diff } : undefined;
      this.#known.set(task, { asOf: asOf(task), unmerged });
      yield;
    }
  }
}
