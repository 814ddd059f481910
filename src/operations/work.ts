// Looking at what a task made.

import { exactPatch, patch } from '../git/diff.ts';
import { findRepository } from '../git/repository.ts';
import { rulesFor } from '../rules/rules.ts';
import type { Directory } from '../state/directory.ts';
import { Refusal } from '../state/errors.ts';
import { isWork } from '../state/steps.ts';
import type { Task } from '../state/task.ts';
import { readTask } from '../state/task-file.ts';
import { shellWord } from '../text/plain.ts';
import { findId } from '../views/find.ts';
import { reconcile } from '../views/snapshot.ts';
import { readerOf } from '../workspace/context.ts';
import { locate } from '../workspace/locate.ts';
import { ownChange } from '../workspace/own-change.ts';
import { ask } from './ask.ts';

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

/** Restores a task's workspace for the user. `resume` is the shell command that continues its last conversation. */
export async function openWorkspace(
  dir: Directory,
  typed: string,
): Promise<{ task: Task; path: string; resume: string | null; setup: string | null }> {
  const taskId = findId(dir, typed);
  await ask(dir, { type: 'restore', taskId });
  const task = readTask(dir, taskId);
  const reader = readerOf(dir);
  const { cwd } = await locate(reader, task);
  const { provider = '', sessionId } =
    task.attempts.findLast((attempt) => isWork(attempt) && attempt.sessionId && !attempt.lostConversation) ?? {};
  const args = sessionId && reader.configuration.roster.get(provider)?.adapter?.resumeArgs(sessionId);
  if (task.partOf) reader.store.load(task.partOf);
  const rules = rulesFor(task, reader.configuration, reader.store);
  const setup = task.branch && !task.prepared && typeof rules === 'object' ? rules.gates.setup : undefined;
  return {
    task,
    path: cwd,
    resume: args ? `cd ${shellWord(cwd)} && ${[provider, ...args].map(shellWord).join(' ')}` : null,
    setup: setup || null,
  };
}
