import fs from 'node:fs';
import path from 'node:path';
import { ifPresent, isInside, lstatOf } from '../../state/files.ts';
import type { ApiOptions } from './options.ts';

export class Forbidden extends Error {}

/** Lower case, since macOS takes .GIT for .git. */
const inGit = (file: string): boolean => file.toLowerCase().split('/').includes('.git');
const holdsKeys = (file: string): boolean => /^\.env(\.(?!example$|sample$|template$).*)?$/i.test(path.basename(file));

/** Decides which files a model's tools may touch. */
export class Fence {
  readonly #roots: string[];
  readonly #state: string;

  constructor({ roots, stateDirectory }: Pick<ApiOptions, 'roots' | 'stateDirectory'>) {
    this.#roots = roots.map((root) => fs.realpathSync(root));
    this.#state = fs.realpathSync(stateDirectory);
  }

  /** The real place of a file that the model named, with every link followed. */
  resolve(name: string): string {
    const file = realPath(path.resolve(name));
    const objection = this.objection(file);
    if (objection) throw new Forbidden(`${name} ${objection}.`);
    return file;
  }

  /** `file` has no links in it. */
  objection(file: string): string | undefined {
    const roots = this.#roots.filter((root) => isInside(root, file));
    if (roots.length === 0) return 'is outside the workspace';
    if (roots.every((root) => inGit(path.relative(root, file)))) return "is git's own";
    if (holdsKeys(file)) return 'may hold keys';
    // A task file can name a command to run. Only the task's own workspace is open in there.
    const isOwn = roots.some((root) => root !== this.#state && isInside(this.#state, root));
    return isInside(this.#state, file) && !isOwn ? "is in nightq's own folder" : undefined;
  }
}

function realPath(file: string): string {
  const real = ifPresent(() => fs.realpathSync.native(file));
  if (real) return real;
  if (lstatOf(file)) throw new Forbidden(`${file} is a broken link.`);
  return path.join(realPath(path.dirname(file)), path.basename(file));
}
