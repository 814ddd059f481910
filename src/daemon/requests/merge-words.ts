// What `merge` says of what it did, and when it refuses.
import { fileChanges } from '../../git/diff.ts';
import type { Git } from '../../git/git.ts';
import { Refusal } from '../../state/errors.ts';
import type { Task } from '../../state/task.ts';
import type { TaskStore } from '../../state/task-store.ts';
import { someOf } from '../../text/plain.ts';
import { type Conflict, type MergeStep, planMerge } from '../../workspace/merge-plan.ts';
import { explainStale, type Stale } from '../../workspace/parents-work.ts';
import { subjectOf } from '../commit-message.ts';

export const nameOf = (branch: string | undefined): string => branch ?? 'the detached HEAD';

export function remarksOn(
  { work: { task, landedAs }, includes, empty }: MergeStep,
  { commit, branch, isNamed }: { commit: string; branch?: string; isNamed: boolean },
): string[] {
  const id = task.taskId;
  const since = landedAs ? `, which has had it since ${landedAs.slice(0, 8)}` : '';
  if (empty) return [`Task ${id} adds nothing to ${nameOf(branch)}${since}.`];
  return [
    `Merged ${id} as ${commit.slice(0, 8)} into ${nameOf(branch)}: ${subjectOf(task)}`,
    !isNamed && `This merge includes the work of ${id} because a task that you named follows it.`,
    ...includes.map((each) => `That includes the work of ${each.task.taskId}, which it follows.`),
    task.status !== 'complete' && `Note that the task is ${task.status}, so its work may be unfinished.`,
    task.base !== undefined &&
      branch !== undefined &&
      task.base !== branch &&
      `Note that it started from ${task.base}.`,
  ].filter((remark) => typeof remark === 'string');
}

export function staleRefusal(stale: Stale, named: readonly Task[]): Refusal {
  const follows = (task: Task): boolean => task.follows?.some(({ taskId }) => taskId === stale.taskId) ?? false;
  const { taskId } = named.find((task) => task.taskId === stale.taskId) ?? named.find(follows) ?? stale;
  const { why, next } = explainStale(stale, taskId);
  return new Refusal(`Task ${taskId} ${why}. Nothing was changed. First ${next}.`);
}

/** `steps` are those that would have landed before the conflict. */
export async function conflictRefusal(
  git: Git,
  store: TaskStore,
  { task, files }: Conflict,
  steps: readonly MergeStep[],
  target: { branch?: string; commit?: string },
): Promise<Refusal> {
  const id = task.taskId;
  const alone = (await planMerge(git, store, [task], target.commit)).conflict;
  if (!alone) {
    const rivals = await rivalsOf(git, store, task, steps, files, target.commit);
    return new Refusal(
      `Task ${id} conflicts with ${rivals.length === 1 ? 'task' : 'tasks'} ${someOf(rivals)} in ${someOf(files, 50)}. Nothing was changed. Merge without ${id}, then have an agent resolve that with: agents revise ${id}`,
    );
  }
  // `revise` brings in the task's base, which mends nothing if the conflict is with another branch.
  const first =
    task.base && task.base !== target.branch
      ? `It started from ${task.base}: merge it there, or set "base" in its file to ${target.branch ?? target.commit} and have`
      : 'Have';
  return new Refusal(
    `Task ${id} conflicts with ${nameOf(target.branch)} in ${someOf(alone.files, 50)}. Nothing was changed. ${first} an agent resolve that with: agents revise ${id}`,
  );
}

/** Those that the task cannot land with as a pair or, if it takes several of them, those that changed the same files. */
async function rivalsOf(
  git: Git,
  store: TaskStore,
  task: Task,
  steps: readonly MergeStep[],
  files: readonly string[],
  target: string | undefined,
): Promise<string[]> {
  const [inPairs, inFiles]: [string[], string[]] = [[], []];
  const others = steps.filter(({ empty }) => !empty).map(({ work }) => work);
  for (const other of others) {
    const id = other.task.taskId;
    const isThroughParent = other.needs.some((parent) => inPairs.includes(parent));
    if (!isThroughParent && (await planMerge(git, store, [other.task, task], target)).conflict) inPairs.push(id);
    if ((await fileChanges(git, other.change)).some(({ file }) => files.includes(file))) inFiles.push(id);
  }
  return [inPairs, inFiles].find((ids) => ids.length > 0) ?? others.map((other) => other.task.taskId);
}
