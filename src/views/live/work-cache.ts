import { findRepository } from '../../git/repository.ts';
import type { Configuration } from '../../rules/configuration.ts';
import type { Directory } from '../../state/directory.ts';
import type { Task } from '../../state/task.ts';
import { isFinished } from '../../state/task.ts';
import type { Problem, TaskStore } from '../../state/task-store.ts';
import { digestOf } from '../../text/digest.ts';
import { DAY } from '../../text/time.ts';
import { family, refOf } from '../../workspace/ancestry.ts';
import type { WorkState } from '../examine.ts';
import { droppedMerges, examine, isRecent, listedTasks, mayBeUnmerged } from '../examine.ts';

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
    const found = this.#known.get(task)?.found;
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
    const due = (): Task[] => this.#wanted().filter((task) => this.#known.has(task) === again);
    if (!again && this.#dropped.asOf && due().length === 0) return;
    const git = (await findRepository(dir.project))?.git.cached();
    const listing = await git?.text([
      'for-each-ref',
      '--format=%(refname) %(objectname)%(HEAD)',
      'refs/heads',
      'refs/remotes',
    ]);
    const refs = new Map((listing ?? '').split('\n').map((line) => [line.split(' ')[0], line]));
    const others = [...refs.values()].filter((line) => !line.startsWith('refs/heads/agents/'));
    const shared = digestOf(`${await git?.commit('HEAD')} ${others}`, 16);
    if (shared !== this.#dropped.asOf) this.#dropped = { asOf: shared, commits: await droppedMerges(git, store) };
    for (const task of due()) {
      const own = family(store, [task]).map((each) => [each.status, each.branch && refs.get(refOf(each))]);
      const asOf = `${shared} ${own}`;
      const { stranded, hasWorktree } = this.workOf(task) ?? {};
      if (this.#known.get(task)?.asOf === asOf && !stranded && !hasWorktree) continue;
      this.#known.set(task, { asOf, found: await examine({ dir, store, configuration }, git, task) });
      yield;
    }
  }

  #wanted(): Task[] {
    const from = Date.now() - DAY;
    return listedTasks(this.#store).filter(
      (task) => isFinished(task) && (isRecent(task, from) || mayBeUnmerged(task, this.#dropped.commits)),
    );
  }
}
