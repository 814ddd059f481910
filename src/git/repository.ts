import fs from 'node:fs';
import path from 'node:path';
import { Git } from './git.ts';

export interface Repository {
  /** Runs in the top of the user's checkout. */
  git: Git;
  /** The project's place in the checkout: empty, or a subfolder. */
  prefix: string;
  /** The folder that all of the repository's worktrees share. */
  common: string;
}

const known = new Map<string, Repository>();

export function checkoutTop(folder: string): string | undefined {
  if (fs.existsSync(path.join(folder, '.git'))) return folder;
  return folder === path.dirname(folder) ? undefined : checkoutTop(path.dirname(folder));
}

/** The repository that a project is in, if any. Outside one, git is never run and need not be installed. */
export async function findRepository(project: string): Promise<Repository | undefined> {
  const top = checkoutTop(project);
  if (!top) return undefined;
  const cached = known.get(project);
  if (cached?.git.cwd === top) return cached;
  const git = new Git(top);
  const common = path.resolve(top, await git.text(['rev-parse', '--git-common-dir']));
  const repository = { git, prefix: path.relative(top, project), common };
  known.set(project, repository);
  return repository;
}

/** The branch that is checked out or, on a detached HEAD, the commit. */
export async function currentBase({ git }: Repository): Promise<string> {
  const ref = await git.text(['symbolic-ref', '--quiet', 'HEAD'], { allow: [1] });
  return ref ? ref.replace(/^refs\/heads\//, '') : git.text(['rev-parse', 'HEAD']);
}

/** Paths from the top of the checkout, untracked files included. */
export async function uncommittedFiles(git: Git): Promise<string[]> {
  const entries = await git.list(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all']);
  return entries.map((entry) => entry.slice(3));
}

/** `agents/<id>`. A hand-made file's name may hold what a branch's cannot, which is then spelt in hex. */
export function branchName(id: string): string {
  return `agents/${id.replace(/[^\p{L}\p{N}_.-]|\.(?=\.|$|lock$)/gu, (character) => `%${Buffer.from(character).toString('hex')}`)}`;
}

export const branchRef = (id: string): string => `refs/heads/${branchName(id)}`;
