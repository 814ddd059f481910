import { type DiffSize, diffSize } from '../../git/diff.ts';
import type { Git } from '../../git/git.ts';
import { findRepository } from '../../git/repository.ts';
import type { Configuration } from '../../rules/configuration.ts';
import type { Directory } from '../../state/directory.ts';
import { Refusal } from '../../state/errors.ts';
import type { Task } from '../../state/task.ts';
import type { TaskStore } from '../../state/task-store.ts';
import { family, refOf } from '../../workspace/ancestry.ts';
import { ownChange } from '../../workspace/own-change.ts';
import { obstacleOf, standingOf, strandedWork } from '../../workspace/standing.ts';
import { newestFirst } from './task-row.ts';

export interface Unmerged {
  /** Why it cannot be merged as it is. */
  obstacle?: string;
  diff?: DiffSize;
}

interface Known {
  asOf: string;
  unmerged?: Unmerged;
  isStranded?: boolean;
}

/** Each costs several git commands. Older branches are judged by their tips alone. */
const EXAMINED = 50;

const mayWait = (task: Task): boolean =>
  task.status === 'complete' && task.branch !== undefined && !task.partOf && !task.discarded;

/** Which tasks' branches wait to be merged. It answers at once from what it knows, and asks git only in `refresh`. */
export class Branches {
  readonly #dir: Directory;
  readonly #store: TaskStore;
  readonly #known = new WeakMap<Task, Known>();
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
    return tip && tip !== task.startCommit && tip !== task.merged?.head ? {} : undefined;
  }

  isReady(task: Task): boolean {
    const unmerged = this.unmerged(task);
    return unmerged !== undefined && !unmerged.obstacle;
  }

  /** Yields whenever it has learnt something. */
  async *refresh(configuration?: Configuration): AsyncGenerator<void> {
    const tasks = [...this.#store.unsorted()].filter(mayWait);
    const git = tasks.length > 0 ? (await findRepository(this.#dir.project))?.git.cached() : undefined;
    const listing = await git?.text(['for-each-ref', '--format=%(refname) %(objectname) %(HEAD)', 'refs/heads']);
    const refs = (listing ?? '').split('\n').map((line) => line.split(' '));
    const tips = new Map(refs.map(([name, tip]) => [name, tip]));
    const tipOf = (task: Task): string | undefined => tips.get(refOf(task));
    const current = refs.find(([, , mark]) => mark === '*')?.join();
    const asOf = (task: Task): string =>
      [
        family(this.#store, [task]).map((each) => [each.status, tipOf(each)]),
        tips.get(`refs/heads/${task.base}`),
        current,
      ].join();

    const examined = new Set(newestFirst(tasks.filter(tipOf)).slice(0, EXAMINED));
    for (const task of tasks) {
      this.#tips.set(task, tipOf(task));
      if (!tipOf(task)) this.#known.delete(task);
    }
    yield;
    for (const task of examined) {
      const known = this.#known.get(task);
      // Work in a worktree changes with no ref moving.
      if (!git || (known?.asOf === asOf(task) && !known.isStranded)) continue;
      this.#known.set(task, { asOf: asOf(task), ...(await this.#examine(git, task, configuration)) });
      yield;
    }
  }

  async #examine(git: Git, task: Task, configuration?: Configuration): Promise<Omit<Known, 'asOf'>> {
    const store = this.#store;
    try {
      const standing = await standingOf(git, store, task);
      if (standing.state !== 'unmerged') return {};
      const change = await ownChange(git, store, task);
      const stranded =
        configuration && (await strandedWork({ dir: this.#dir, store, configuration }, task, standing.brings));
      const obstacle = stranded ?? obstacleOf(task, standing)?.why;
      return { unmerged: { obstacle, diff: change && (await diffSize(git, change)) }, isStranded: Boolean(stranded) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { unmerged: { obstacle: error.message } };
    }
  }
}
