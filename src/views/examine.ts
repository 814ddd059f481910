// What only git and a task's folders can tell of its work. This is the slow half of a summary.

import type { DiffSize } from '../git/diff.ts';
import { diffSize } from '../git/diff.ts';
import type { Git } from '../git/git.ts';
import { onNoLastingBranch } from '../git/repository.ts';
import { Refusal } from '../state/errors.ts';
import { isForeground } from '../state/kinds.ts';
import type { Task } from '../state/task.ts';
import { isFinished, lastChange } from '../state/task.ts';
import type { Problem, TaskStore } from '../state/task-store.ts';
import type { Reader } from '../workspace/context.ts';
import { isReadOnly, locate } from '../workspace/locate.ts';
import { LostStart, ownChange } from '../workspace/own-change.ts';
import type { Standing } from '../workspace/standing.ts';
import { standingOf, strandedWork } from '../workspace/standing.ts';

export interface WorkState {
  standing: Standing;
  writes: boolean;
  diff?: DiffSize;
  /** The tip of its branch. */
  tip?: string;
  /** Says what a merge would leave behind. */
  stranded?: string;
  /** Where its files are, outside git. */
  folder?: string;
}

export const isRecent = (task: Task, from: number): boolean => !isFinished(task) || lastChange(task) >= from;

/** The tasks that stand for themselves in a list: not foreground tasks, nor the steps of a goal or a pipeline. */
export const listedTasks = (store: TaskStore): Task[] =>
  [...store.unsorted()].filter((task) => !isForeground(task) && !store.get(task.partOf ?? ''));

/** The commits that `merge` made and that the user has since dropped. */
export async function droppedMerges(git: Git | undefined, store: TaskStore): Promise<Set<string>> {
  const merges = [...store.unsorted()].flatMap(({ merged }) => merged?.commit ?? []);
  return new Set(git && merges.length > 0 ? await onNoLastingBranch(git, merges) : []);
}

/** Whether it is worth asking git about a task, however old. */
export const mayBeUnmerged = ({ status, merged, head }: Task, dropped: ReadonlySet<string>): boolean =>
  status !== 'cancelled' && (merged?.head !== head || dropped.has(merged?.commit ?? ''));

/** One task that git cannot make sense of is a problem, and does not hide the others. */
export async function examine(reader: Reader, git: Git | undefined, task: Task): Promise<WorkState | Problem> {
  const { dir, store } = reader;
  try {
    const standing: Standing = git ? await standingOf(git, store, task) : { state: 'empty' };
    const change = git && task.branch ? await ownChange(git, store, task) : undefined;
    const { kind, top } = await locate(reader, task);
    const brings = standing.state === 'unmerged' ? standing.brings : [];
    return {
      standing,
      writes: !isReadOnly(reader, task),
      diff: git && change && (await diffSize(git, change)),
      tip: change?.to,
      stranded: isFinished(task) ? await strandedWork(reader, task, brings) : undefined,
      folder: kind === 'folder' ? dir.relative(top) : undefined,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const message = error instanceof LostStart ? error.message : `Task ${task.taskId}: ${error.message}`;
    return { file: dir.relative(dir.taskFile(task.taskId)), message };
  }
}

/** Whether the morning is about this task: it is recent, or its branch still waits. */
export const isCurrent = (task: Task, work: WorkState | undefined, from: number): boolean =>
  isRecent(task, from) || work?.standing.state === 'unmerged';
