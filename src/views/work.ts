// Looking at what a task made.

import { exactPatch, patch } from '../git/diff.ts';
import { diffPager, findRepository } from '../git/repository.ts';
import { idsOf } from '../state/batch.ts';
import type { Directory } from '../state/directory.ts';
import { Refusal } from '../state/errors.ts';
import type { Task } from '../state/task.ts';
import { readTask } from '../state/task-file.ts';
import { family } from '../workspace/ancestry.ts';
import { readerOf } from '../workspace/context.ts';
import { locate } from '../workspace/locate.ts';
import { ownChange } from '../workspace/own-change.ts';
import { findId } from './find.ts';
import { morning } from './morning.ts';
import { reconcile } from './snapshot.ts';

/** The task's own changes, up to its last checkpoint. With `exact`, a patch is bytes that `git apply` can take. */
export async function diff(
  dir: Directory,
  typed: string,
  { stat = false, exact = false } = {},
): Promise<{ task: Task; diff: string | Buffer }> {
  const id = findId(dir, typed);
  const { store } = await reconcile(dir);
  const task = readTask(dir, id);
  const repository = task.branch ? await findRepository(dir.project) : undefined;
  const range = repository && (await ownChange(repository.git.cached(), store, task));
  if (repository && range)
    return {
      task,
      diff: await (exact && !stat ? exactPatch(repository.git, range) : patch(repository.git, range, { stat })),
    };
  throw new Refusal(`Task ${id} has no branch: ${await whyNoBranch(dir, task)}.`);
}

/** Every id is checked first. With `ready`, the ready tasks come before those that are named. */
export async function diffs(
  dir: Directory,
  typed: readonly string[],
  { ready = false, ...how }: { ready?: boolean; stat?: boolean; exact?: boolean },
): Promise<{ task: Task; diff: string | Buffer }[]> {
  const named = typed.map((id) => findId(dir, id));
  const { summaries = [], reader = undefined } = ready ? await morning(dir) : {};
  const tasks = summaries.flatMap(({ task, category }) => (category?.group === 'ready' ? task : []));
  // Parents first, so that the patches apply in order.
  const ids = reader ? idsOf(family(reader.store, tasks).filter((task) => idsOf(tasks).includes(task.taskId))) : [];
  const found = [];
  for (const id of new Set([...ids, ...named])) found.push(await diff(dir, id, how));
  return found;
}

async function whyNoBranch(dir: Directory, task: Task): Promise<string> {
  if (task.discarded) return 'it was discarded';
  if (task.kind && task.status !== 'pending') return `for what it made, see: agents status ${task.taskId}`;
  if (task.attempts.length === 0) return 'it has not started';
  if (task.here) return 'it worked in your checkout, so use git diff';
  const { kind, cwd } = await locate(readerOf(dir), task);
  return kind === 'folder'
    ? `this project is not in git. Its files are in ${cwd}`
    : `it only read. For its answer: agents status ${task.taskId}`;
}

/** The folder that holds a task's files, for one that worked outside git. */
export async function folderOf(dir: Directory, task: Task): Promise<string | undefined> {
  if (task.head || task.attempts.length === 0) return undefined;
  const { kind, cwd } = await locate(readerOf(dir), task);
  return kind === 'folder' ? cwd : undefined;
}

export async function pagerOf(dir: Directory): Promise<string | undefined> {
  const repository = await findRepository(dir.project);
  return repository && diffPager(repository.git);
}
