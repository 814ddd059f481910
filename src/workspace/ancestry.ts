// A task's branch, its base and its parents.
import type { Git } from '../git/git.ts';
import { branchName } from '../git/repository.ts';
import type { Task } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';

/** `agents/<id>`, or that with a suffix where the name was taken. The file's own word counts for no more than that. */
export function branchOf({ taskId, branch = '' }: Task): string {
  const standard = branchName(taskId);
  return branch.replace(/\+[0-9a-f]+$/, '') === standard ? branch : standard;
}

export const refOf = (task: Task): string => `refs/heads/${branchOf(task)}`;

/** The branch, which has any commits that the user added, or else the last checkpoint. */
export async function tipOf(git: Git, task: Task): Promise<string | undefined> {
  if (!task.head) return undefined;
  const tip = task.branch && (await git.commit(refOf(task)));
  return tip && tip !== task.movingFrom ? tip : git.commit(task.head);
}

/** A branch first, since git would prefer a tag of the same name. */
export async function baseTip(git: Git, base: string | undefined): Promise<string | undefined> {
  return base && ((await git.commit(`refs/heads/${base}`)) ?? git.commit(base));
}

/** The tasks and all that they follow, parents first. */
export function family(store: TaskStore, tasks: readonly Task[]): Task[] {
  const seen = new Set<string>();
  const visit = (task: Task | undefined): Task[] => {
    if (!task || seen.has(task.taskId)) return [];
    seen.add(task.taskId);
    return [...(task.after ?? []).flatMap((id) => visit(store.load(id))), task];
  };
  return tasks.flatMap(visit);
}

/** The parents that have a branch. A reader passes on the work that it read, and a discarded task what it started from. */
export function writersBefore(store: TaskStore, task: Task): Task[] {
  const ids = new Set(task.after);
  // Children come before their parents here, so one pass reaches through any number of them.
  for (const { taskId, branch, head, discarded, after = [] } of family(store, [task]).reverse())
    if (ids.has(taskId) && (head || discarded) && !branch) for (const id of after) ids.add(id);
  return [...ids].flatMap((id) => store.get(id) ?? []).filter(({ branch }) => branch);
}

/** Whether the user has deleted the task's branch. A goal removes those of its steps itself. */
export const isBranchDeleted = async (git: Git, task: Task): Promise<boolean> =>
  !task.partOf && !(await git.commit(refOf(task)));
