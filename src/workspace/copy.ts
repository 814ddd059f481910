import fs from 'node:fs';
import path from 'node:path';
import type { Excluded } from '../git/worktree.ts';
import type { Directory } from '../state/directory.ts';
import { InputError } from '../state/errors.ts';
import { ifPresent, isInside, lstatOf, realPath } from '../state/files.ts';

/** Copies the `copy` setting's files into a new worktree, and returns them, to be kept out of commits. */
export async function copyInto(
  top: string,
  prefix: string,
  dir: Directory,
  names: readonly string[],
): Promise<Excluded> {
  const copied: Excluded = {};
  const realTop = fs.realpathSync(top);
  for (const name of names) {
    const source = ifPresent(() => fs.realpathSync(path.join(dir.project, name)));
    if (!source) continue;
    const target = path.join(realTop, prefix, name);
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
      mode: fs.constants.COPYFILE_FICLONE,
      filter,
    });
  }
  return copied;
}
