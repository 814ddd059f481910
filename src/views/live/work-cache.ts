import fs from 'node:fs';
import { findRepository } from '../../git/repository.ts';
import type { WorkState } from '../../readiness/examine.ts';
import { droppedMerges, examine, isRecent, listedTasks, mayBeUnmerged } from '../../readiness/examine.ts';
import type { Configuration } from '../../rules/configuration.ts';
import type { Directory } from '../../state/directory.ts';
import type { Task } from '../../state/task.ts';
import { isFinished } from '../../state/task.ts';
import type { Problem, TaskStore } from '../../state/task-store.ts';
import { digestOf } from '../../text/digest.ts';
import { DAY } from '../../text/time.ts';
import { family, refOf } from '../../workspace/ancestry.ts';
import { workspaceFolders } from '../../workspace/locate.ts';
import { newestFirst } from './task-row.ts';

/** What is known of each finished task's work. It answers at once, and asks git only when it is told to. */
export class WorkCache {
  readonly #dir: Directory;
  readonly #store: TaskStore;
  /** By the task as it was read, so a change to its file forgets the entry. `asOf` is the refs that it depends on. */
  readonly #known = new WeakMap<Task, { asOf: string; found: WorkState | Problem }>();
  #dropped = { asOf: '', commits: new Set<string>() };

  constructor(dir: Directory, store: TaskStore) {
    this.#dir = dir;
    this.#store = store;
  }

  readonly workOf = (task: Task): WorkState | undefined => {
    const found = this.#isWanted(task) ? this.#known.get(task)?.found : undefined;
    return found && 'standing' in found ? found : undefined;
  };

  problems(): Problem[] {
    return this.#wanted().flatMap((task) =>
      [this.#known.get(task)?.found ?? []].flat().filter((found) => 'message' in found),
    );
  }

  /** Examines the tasks that are new to it or, with `again`, those whose refs have moved. Yields after each. */
  async *examine(configuration: Configuration, { again = false } = {}): AsyncGenerator<void> {
    const [dir, store] = [this.#dir, this.#store];
    const due = (): Task[] => newestFirst(this.#wanted().filter((task) => this.#known.has(task) === again));
    if (!again && this.#dropped.asOf && due().length === 0) return;
    const reader = { dir, store, configuration };
    const repository = await findRepository(dir.project);
    const git = repository?.git.cached();
    const listing = await git?.text([
      'for-each-ref',
      '--format=%(refname) %(objectname)%(HEAD)',
      'refs/heads',
      'refs/remotes',
    ]);
    const refs = new Map((listing ?? '').split('\n').map((line) => [line.split(' ')[0], line]));
    const others = [...refs.values()].filter((line) => !line.startsWith('refs/heads/agents/'));
    const shared = digestOf(`${await git?.commit('HEAD')} ${others}`, 16);
    const merges = digestOf(`${shared} ${[...store.unsorted()].map(({ merged }) => merged?.commit)}`, 16);
    if (merges !== this.#dropped.asOf) this.#dropped = { asOf: merges, commits: await droppedMerges(git, store) };
    for (const task of due()) {
      const related = (task.branch ? family(store, [task]) : []).flatMap((each) => [
        each,
        ...store.stepsOf(each.taskId),
        ...(each.leftOutOfBatch?.with ?? []).flatMap(({ taskId }) => store.get(taskId) ?? []),
      ]);
      // Work in a worktree changes with no ref moving.
      const isOpen = related.some((each) => fs.existsSync(workspaceFolders(reader, repository, each).at(-1) ?? ''));
      const tips = related.map((each) => [
        each.status,
        each.acceptedWork?.at,
        each.leftOutOfBatch?.baseCommit,
        refs.get(refOf(each)),
        refs.get(`refs/heads/${each.base}`),
      ]);
      const asOf = `${shared} ${tips} ${isOpen}`;
      if (this.#known.get(task)?.asOf === asOf && !isOpen) continue;
      this.#known.set(task, { asOf, found: await examine(reader, git, task) });
      yield;
    }
  }

  readonly #isWanted = (task: Task): boolean =>
    isFinished(task) && (isRecent(task, Date.now() - DAY) || mayBeUnmerged(task, this.#dropped.commits));

  #wanted(): Task[] {
    return listedTasks(this.#store).filter(this.#isWanted);
  }
}
