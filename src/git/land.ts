// What must hold before the user's checkout is moved on to a new commit.
import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../state/errors.ts';
import { someOf } from '../text/plain.ts';
import { changedFiles, type Range } from './diff.ts';
import type { Git } from './git.ts';
import { type Repository, UNFINISHED, uncommittedOrIgnored } from './repository.ts';

export const FAST_FORWARD = [
  'merge',
  '--quiet',
  '--ff-only',
  '--no-squash',
  '--no-autostash',
  '--no-verify-signatures',
  '--no-overwrite-ignore',
];

/** Like a fast-forward, this keeps uncommitted and staged changes, and refuses rather than overwrite one. */
export const moveBack = (branch: string | undefined): string[] => [
  'checkout',
  '--quiet',
  '--no-overwrite-ignore',
  ...(branch ? ['--no-track', '-B', branch] : ['--detach']),
];

export async function refuseIfInTheWay(git: Git, move: Range, verb = 'merge'): Promise<void> {
  const inTheWay = await filesInTheWay(git, move);
  if (inTheWay.length > 0) {
    throw new Refusal(
      `Your uncommitted changes are in the way: ${someOf(inTheWay, 50)}. Nothing was changed. Commit or stash them, then ${verb} again.`,
    );
  }
}

export const foldersOf = (file: string): string[] => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index));

/** The user's files that would be overwritten, also by a folder of the same name, or a file of their folder's. */
async function filesInTheWay(git: Git, move: Range): Promise<string[]> {
  const [incoming, own] = await Promise.all([changedFiles(git, move), uncommittedOrIgnored(git)]);
  const files = new Set(incoming);
  const folders = new Set(incoming.flatMap(foldersOf));
  return own.filter(
    (file) => files.has(file) || folders.has(file) || foldersOf(file).some((folder) => files.has(folder)),
  );
}

export function refuseIfBusy({ gitFolder, common }: Repository, branch: string | undefined): void {
  const own = (names: readonly string[]): string[] => names.map((name) => path.join(gitFolder, name));
  const locks = [...own(['index', 'HEAD']), ...(branch ? [path.join(common, 'refs/heads', branch)] : [])];
  // git changes the files before it finds that it cannot move the branch.
  const lock = locks.map((file) => `${file}.lock`).find((file) => fs.existsSync(file));
  if (lock) {
    throw new Refusal(
      `Another git command holds ${lock}. Nothing was changed. Merge again once it ends, or remove that file if none is running.`,
    );
  }
  if (own(UNFINISHED).some((file) => fs.existsSync(file))) {
    throw new Refusal(
      'Your checkout is in the middle of a merge or rebase. Nothing was changed. Finish or abort that first.',
    );
  }
}
