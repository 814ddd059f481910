import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Repository } from '../git/repository.ts';
import type { Excluded } from '../git/worktree.ts';
import type { Directory } from '../state/directory.ts';
import { InputError } from '../state/errors.ts';
import { ifPresent, isInside, lstatOf, realPath } from '../state/files.ts';
import { stateFolder } from '../state/user-folders.ts';
import { relocate } from './relocate.ts';

/** Nothing for a home folder that is kept in git, since that holds the user's tools too. */
export function usersCheckout({ git }: Repository): string | undefined {
  const others = [os.homedir(), stateFolder('')].map(realPath);
  return others.some((each) => isInside(realPath(git.cwd), each)) ? undefined : realPath(git.cwd);
}

/**
 * Copies the `copy` setting's files into a new checkout, and points them at it. `copied` is to be kept out of commits, and
 * `stuck` is those that still name the user's checkout.
 */
export async function copyInto(
  top: string,
  repository: Repository,
  dir: Directory,
  names: readonly string[],
): Promise<{ copied: Excluded; stuck: string[] }> {
  const copied: Excluded = {};
  const realTop = fs.realpathSync(top);
  for (const name of names) {
    const source = ifPresent(() => fs.realpathSync(path.join(dir.project, name)));
    if (!source) continue;
    const target = path.join(realTop, repository.prefix, name);
    if (!isInside(realPath(dir.project), source) || !isInside(realTop, realPath(target))) {
      throw new InputError(
        `'${name}' in the copy setting is a link that leads out of the project. Remove it from the setting, then retry.`,
      );
    }
    const filter = (from: string, to: string): boolean => {
      const isFolder = fs.lstatSync(from).isDirectory();
      const existing = lstatOf(to);
      // What is there already is tracked, and the agent's edits to it must be committed.
      if (from === dir.root || (existing && !(isFolder && existing.isDirectory()))) return false;
      if (!isFolder) copied[path.relative(realTop, to)] = true;
      return true;
    };
    await fs.promises.cp(source, target, {
      recursive: true,
      verbatimSymlinks: true,
      preserveTimestamps: true,
      mode: fs.constants.COPYFILE_FICLONE,
      filter,
    });
  }
  const from = usersCheckout(repository);
  return {
    copied,
    stuck: Object.keys(copied).filter((name) => from && relocate(name, { from, to: realTop }) === 'stuck'),
  };
}
