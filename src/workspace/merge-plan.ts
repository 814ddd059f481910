// What merging some tasks into a branch would come to. `merge` carries it out, and the report reads it.
import { applyChange } from '../git/combine.ts';
import type { Git } from '../git/git.ts';
import type { Task } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { ownChangeWith } from './own-change.ts';
import { type Stale, type Work, workToBring } from './parents-work.ts';

/** One commit, unless it is `empty`. */
export interface MergeStep {
  work: Work;
  /** Parents that conflict by themselves, and so land in the commit of the task that resolved that. */
  includes: Work[];
  tree: string;
  empty: boolean;
}

export interface Conflict {
  task: Task;
  files: string[];
}

export interface MergePlan {
  /** The tasks that were not named, and come along. */
  brings: Task[];
  /** As far as it got. */
  steps: MergeStep[];
  stale?: Stale;
  conflict?: Conflict;
}

/** `target` is absent for a branch with no commits yet. */
export async function planMerge(
  git: Git,
  store: TaskStore,
  tasks: readonly Task[],
  target: string | undefined,
): Promise<MergePlan> {
  const { work: all, stale } = await workToBring(git, store, tasks, target);
  const isNamed = ({ task }: Work): boolean => tasks.some(({ taskId }) => taskId === task.taskId);
  const brings = all.filter((work) => !isNamed(work) && !work.landedAs).map(({ task }) => task);
  const steps: MergeStep[] = [];
  if (stale[0]) return { brings, steps, stale: stale[0] };

  let tree = target ? await git.tree(target) : await git.emptyTree();
  let waiting: { work: Work; files: string[] }[] = [];
  for (const [index, work] of all.entries()) {
    const { task, change, landedAs, needs } = work;
    const parents = waiting.filter((each) => needs.includes(each.work.task.taskId));
    const includes = parents.map((each) => each.work);
    const ids = includes.map((each) => each.task.taskId);
    const range = ids.length > 0 ? await ownChangeWith(git, store, task, ids) : change;
    const merged = landedAs ? { tree, conflicts: [] } : range && (await applyChange(git, tree, range));
    const files = merged ? merged.conflicts : parents.flatMap((each) => each.files);
    if (merged && files.length === 0) {
      steps.push({ work, includes, tree: merged.tree, empty: merged.tree === tree });
      tree = merged.tree;
      waiting = waiting.filter((each) => !parents.includes(each));
    } else if (all.slice(index + 1).some((later) => later.needs.includes(task.taskId))) waiting.push({ work, files });
    else return { brings, steps, conflict: { task, files } };
  }
  const [left] = waiting;
  return { brings, steps, conflict: left && { task: left.work.task, files: left.files } };
}
