// A repository in which each task brings the script that its provider runs.
import { expect } from 'vitest';
import { createProject } from './project.ts';

/** Runs the script that `plan` saved for the task. The briefing is on its stdin. */
export const WORKER = '. "$TEST_ROOT/scripts/$AGENTS_TASK_ID"; echo done';

export const createRepository = (options = {}) => createProject({ git: true, providers: { a: WORKER }, ...options });

export const rewrite = (p, id, script) => p.write(`${p.root}/scripts/${id}`, `${script}\n`);

/** Queues tasks. Each id maps to a shell script, or to `{ script, ...the task's fields }`. */
export function plan(p, tasks) {
  for (const [id, value] of Object.entries(tasks)) {
    const { script, ...fields } = typeof value === 'string' ? { script: value } : value;
    rewrite(p, id, script);
    p.queue(id, fields);
  }
}

/** Queues tasks and runs them, leaving no daemon. All must complete. */
export function complete(p, tasks) {
  plan(p, tasks);
  return p.ok('wait', ...Object.keys(tasks));
}

/** The same, where some task is meant to fail. */
export function attempt(p, tasks) {
  plan(p, tasks);
  return refused(p, 'wait', ...Object.keys(tasks));
}

/** Runs a command that must exit with 1, and returns all that it printed. */
export async function refused(p, ...args) {
  const { exitCode, all } = await p.agents(...args);
  expect(exitCode, all).toBe(1);
  return all;
}

export const edit = (p, id, fields) => p.write(`agents/tasks/${id}.json`, JSON.stringify({ ...p.task(id), ...fields }));

const lines = (text) => text.split('\n').filter(Boolean);

export const filesOn = (p, commit) =>
  lines(p.git('-c', 'core.quotePath=false', 'ls-tree', '-r', '--name-only', commit));

export const subjects = (p, range = 'HEAD') => lines(p.git('log', '--format=%s', range));

/** How many there are besides the user's checkout. */
export const worktrees = (p) => lines(p.git('worktree', 'list')).length - 1;

/** The report's tasks, by id. */
export async function reported(p, ...flags) {
  return Object.fromEntries((await p.json('report', ...flags)).tasks.map((task) => [task.taskId, task]));
}

/** The user's own squash of a branch. */
export function squash(p, branch) {
  p.git('merge', '--squash', branch);
  p.git('commit', '--quiet', '--message', `Squash ${branch}`);
}

/** Collects every commit that no ref holds. */
export function collectGarbage(p) {
  p.git('reflog', 'expire', '--expire=now', '--all');
  p.git('gc', '--quiet', '--prune=now');
}

/** The files that a commit changes. */
export const changedBy = (p, commit) => lines(p.git('show', '--format=', '--name-only', '--no-renames', commit));

export const prune = async (p, age = '0s') => (await p.json('prune', '--older-than', age)).removed.sort();

/** Lines 1 to 20, with some replaced, so that edits far apart merge cleanly. */
export const numbered = (replaced = {}) =>
  Array.from({ length: 20 }, (_, index) => `${replaced[index + 1] ?? `line ${index + 1}`}\n`).join('');

/** Shell that replaces one line of a file. */
export const setLine = (file, number, text) => `sed '${number}s/.*/${text}/' ${file} > .new; mv .new ${file}`;
