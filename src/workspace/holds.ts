import path from 'node:path';
import { Holds } from '../git/holds.ts';
import { branchName, type Repository } from '../git/repository.ts';
import type { Directory } from '../state/directory.ts';
import { InputError } from '../state/errors.ts';
import type { Task, TaskChange } from '../state/task.ts';
import { digestOf } from '../text/digest.ts';
import { branchOf, refOf } from './ancestry.ts';
import type { Reader, Writer } from './context.ts';

/** A project is known by its place in the repository, which stays the same when the whole is moved or copied. */
function holdsOf(dir: Directory, { git, common, gitFolder }: Repository): Holds {
  const location = `${path.relative(common, gitFolder)}:${path.relative(git.cwd, dir.root)}`;
  return new Holds(git, digestOf(location, 8));
}

const shortName = (branch: string): string => branch.slice(branch.indexOf('/') + 1);

/** A task with no branch claims no name. */
const nameOf = (task: Task): string => shortName(task.branch ? branchOf(task) : `${branchName(task.taskId)}+`);

function commitsOf(task: Task): string[] {
  const { head, startCommit, baseCommit, movingFrom, merged, follows = [], mergedParts = [], unmarked } = task;
  const { batchRound, batchConflict, leftOutOfBatch, acceptedWork, onCodeHost } = task;
  const versions = [batchConflict, leftOutOfBatch].flatMap((each) => (each ? [each, ...each.with] : []));
  return [
    [head, startCommit, baseCommit, movingFrom, merged?.head, merged?.commit, unmarked?.commit],
    [
      batchConflict?.from,
      batchConflict?.before,
      leftOutOfBatch?.baseCommit,
      acceptedWork?.head,
      onCodeHost?.holdsTheirs,
      ...versions.map(({ head }) => head),
    ],
    ...(batchRound?.members ?? []).map(({ from, head }) => [from, head]),
    ...(onCodeHost?.pushes ?? []).map(({ head, own, commit }) => [head, own, commit]),
    ...follows.map(({ from, head }) => [from, head]),
    ...mergedParts.map(({ from, head, commit }) => [from, head, commit]),
  ].flatMap((commits) => commits.filter((commit) => commit !== undefined));
}

/** Call it before the task is saved with a commit that is new to it. */
export async function holdCommits({ dir }: Reader, repository: Repository, task: Task): Promise<void> {
  await holdsOf(dir, repository).set(nameOf(task), commitsOf(task));
}

const landingNameOf = (task: Task): string => `${nameOf(task)}+landed`;

/** Holds the commit that has taken each task. It is one call to git, however many land. */
export const holdLandings = (
  { dir }: Reader,
  repository: Repository,
  landed: readonly { task: Task; commit: string }[],
) => holdsOf(dir, repository).setEach(landed.map(({ task, commit }) => ({ name: landingNameOf(task), commit })));

/** Saves fields that name commits, and returns the task as it then stands. */
export async function saveCommits(
  context: Writer,
  repository: Repository,
  task: Task,
  fields: TaskChange,
): Promise<Task> {
  await holdCommits(context, repository, { ...task, ...fields });
  context.update(task.taskId, (current) => ({ ...current, ...fields }));
  return { ...task, ...fields };
}

/** A task with no `baseCommit` was begun by an earlier release, which made no ref. A merged one's commits are on branches. */
export async function holdEarlierTasks(reader: Reader, repository: Repository): Promise<void> {
  const earlier = [...reader.store.unsorted()].filter(
    ({ head, baseCommit, merged }) => head && !baseCommit && merged?.head !== head,
  );
  const held = new Set(earlier.length > 0 ? await holdsOf(reader.dir, repository).names() : []);
  for (const task of earlier) if (!held.has(nameOf(task))) await holdCommits(reader, repository, task);
}

/** Removes the refs of tasks that are gone. One whose branch is left goes on claiming it. */
export async function releaseUnused({ dir, store }: Reader, repository: Repository): Promise<void> {
  const holds = holdsOf(dir, repository);
  const names = await holds.names();
  const used = new Set([...store.loadAll().unsorted()].map(({ taskId }) => shortName(branchName(taskId))));
  if (store.problems().length > 0) return;
  const unused: string[] = [];
  for (const name of names)
    if (!used.has(name.replace(/\+.*/, '')) && !(await repository.git.commit(`refs/heads/agents/${name}`)))
      unused.push(name);
  await holds.remove(unused);
}

/**
 * Claims a name for the task's branch. `existing` is the tip of one that an earlier task of this id left in this project.
 * Any other branch of that name is someone else's.
 */
export async function claimBranch(
  { dir }: Reader,
  repository: Repository,
  task: Task,
  start: string,
): Promise<{ branch: string; existing?: string }> {
  const { git } = repository;
  if (await git.commit('refs/heads/agents')) {
    throw new InputError(
      "git cannot make agents/<id> while a branch is named 'agents'. Rename it (git branch -m agents <new name>), then retry.",
    );
  }
  const holds = holdsOf(dir, repository);
  const branch = branchName(task.taskId);
  const existing = await git.commit(`refs/heads/${branch}`);
  // Each project writes its claim before it looks for another's, so two can both give way, but never both go on.
  if (!existing) await holds.set(shortName(branch), [start]);
  const { us, others } = await holds.holdersOf(shortName(branch));
  if (us && !others) return { branch, existing };
  if (!existing) await holds.remove([shortName(branch)]);
  const own = `${branch}+${holds.owner}`;
  return { branch: own, existing: await git.commit(`refs/heads/${own}`) };
}

/** Deletes the task's branch, unless a task of another project has it too, and lets go of its commits. */
export async function dropBranch({ dir }: Reader, repository: Repository, task: Task): Promise<void> {
  const { git } = repository;
  const holds = holdsOf(dir, repository);
  // Unlike update-ref, this refuses a branch that the user has checked out somewhere.
  if (task.branch && (await git.commit(refOf(task))) && !(await holds.holdersOf(nameOf(task))).others)
    await git.text(['branch', '-D', '--', branchOf(task)]);
  await holds.remove([...new Set([nameOf(task), landingNameOf(task), nameOf({ ...task, branch: undefined })])]);
}
