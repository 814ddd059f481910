// What a task has changed, wherever it works.

import fs from 'node:fs';
import path from 'node:path';
import { writeTree } from '../git/checkpoint.ts';
import { changedFiles, patch, type Range } from '../git/diff.ts';
import type { Git } from '../git/git.ts';
import { type Repository, uncommittedFiles } from '../git/repository.ts';
import { hiddenName, listFolder, lstatOf, readTail, statOf } from '../state/files.ts';
import { NOTES_FILE } from '../state/notes.ts';
import type { Task } from '../state/task.ts';
import type { Reader } from './context.ts';
import type { Workspace } from './locate.ts';
import { isLockFile } from './manifests.ts';
import { ownChange } from './own-change.ts';

/** Without a branch, changes are known by the files' times, which the kernel takes from a clock that lags a little. */
export const CLOCK_LAG = 10;

/** Files written since a time, in a workspace with no branch. Paths are from its top. */
export async function filesTouched({ dir }: Reader, { top, repository }: Workspace, since: string): Promise<string[]> {
  const isNew = (file: string): boolean => {
    // A deletion shows in the time of the folder.
    const stats = lstatOf(path.join(top, file)) ?? statOf(path.join(top, path.dirname(file)));
    return path.basename(file) !== NOTES_FILE && (stats?.ctimeMs ?? Infinity) >= Date.parse(since) - CLOCK_LAG;
  };
  return (repository ? await uncommittedFiles(repository.git) : walk(top, dir.root)).filter(isNew);
}

const MOST_FILES = 20_000;

function walk(top: string, skip: string): string[] {
  const files: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    for (const name of listFolder(path.join(top, folder))) {
      const file = path.join(folder, name);
      if (name === 'node_modules' || name === '.git' || path.join(top, file) === skip) continue;
      (lstatOf(path.join(top, file))?.isDirectory() ? folders : files).push(file);
    }
    if (files.length + folders.length > MOST_FILES) break;
  }
  return files;
}

export async function filesChanged(reader: Reader, workspace: Workspace, task: Task): Promise<string[]> {
  const range = workspace.repository && (await ownChange(workspace.repository.git, reader.store, task));
  if (range && workspace.repository) return changedFiles(workspace.repository.git, range);
  const [first] = task.attempts;
  return first ? filesTouched(reader, workspace, first.startedAt) : [];
}

const GENERATED =
  /\.min\.(?:js|css)$|\.(?:js|css)\.map$|\.pb(?:\.\w+)?\.go$|_pb2(?:_grpc)?\.pyi?$|[._]generated\.\w+$|(?:^|\/)(?:dist|__generated__)\//;

/** The attributes are those of the user's checkout, so that an agent cannot hide a file by marking it. */
async function generatedAmong(git: Git, files: readonly string[]): Promise<string[]> {
  const input = files.map((file) => `${file}\0`).join('');
  const fields = await git.list(['check-attr', '-z', '--stdin', 'linguist-generated'], { input });
  const marks = new Map(fields.flatMap((file, index) => (index % 3 === 0 ? [[file, fields[index + 2] ?? '']] : [])));
  return files.filter((file) => {
    const mark = marks.get(file) ?? '';
    return /^(?:set|true)$/.test(mark) || (mark === 'unspecified' && (isLockFile(file) || GENERATED.test(file)));
  });
}

/**
 * The diff for a reviewer, of at most `limit` characters, and the generated files and lock files that it leaves out.
 * Outside git it is the text of the files that were written.
 */
export async function changesToReview(
  reader: Reader,
  workspace: Workspace,
  task: Task,
  limit: number,
): Promise<{ diff: string; listed: string[] }> {
  const { repository, top } = workspace;
  if (repository) {
    const range =
      (await ownChange(repository.git, reader.store, task)) ??
      (await uncommittedRange(reader, repository, await filesChanged(reader, workspace, task)));
    const listed = await generatedAmong(repository.git, await changedFiles(repository.git, range));
    return { diff: await patch(repository.git, range, { limit, without: listed }), listed };
  }
  let text = '';
  const files = await filesChanged(reader, workspace, task);
  const listed = files.filter((file) => isLockFile(file) || GENERATED.test(file));
  for (const file of files.filter((each) => !listed.includes(each))) {
    if (text.length >= limit) break;
    const content = fs.lstatSync(path.join(top, file)).isFile() ? readTail(path.join(top, file), limit) : '';
    text += `+++ ${file}\n${content.includes('\0') ? '(binary)' : content.trimEnd().replace(/^/gm, '+')}\n`;
  }
  return { diff: text.slice(0, limit), listed };
}

/** For `--here`. It uses an index of its own, so the user's is untouched. */
async function uncommittedRange({ dir }: Reader, { git }: Repository, files: string[]): Promise<Range> {
  const from = (await git.commit('HEAD')) ?? (await git.emptyTree());
  const wanted = new Set(files);
  const write = (aside: Git): Promise<string> => writeTree(aside, from, (file) => wanted.has(file));
  return { from, to: await git.withIndex(hiddenName(dir.path('run')), write) };
}
