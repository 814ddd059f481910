// The branches of a git remote. Nothing here forces a push.

import { Refusal } from '../state/errors.ts';
import { oneLine } from '../text/plain.ts';
import { fileChanges, type Range } from './diff.ts';
import type { Git } from './git.ts';

/** It may be reached again later. */
export class Unreachable extends Refusal {}

const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--refmap='];

export class Remote {
  readonly name: string;
  readonly #git: Git;

  constructor(git: Git, name: string) {
    this.#git = git;
    this.name = name;
  }

  /** The name by which the user knows one of its branches. */
  shortName = (branch: string): string => `${this.name}/${branch}`;

  /** A branch's tip as it is now, fetched. Nothing if there is no such branch. */
  async tip(branch: string): Promise<string | undefined> {
    const [ref, tracking] = [`refs/heads/${branch}`, `refs/remotes/${this.shortName(branch)}`];
    const rows = (await this.#reach(['ls-remote', '--heads', '--', this.name, ref])).split('\n');
    const tip = rows.find((row) => row.endsWith(`\t${ref}`))?.split('\t')[0];
    if (!tip || tip === (await this.#git.commit(tracking))) return tip;
    await this.#reach([...FETCH, '--', this.name, `+${ref}:${tracking}`]);
    return this.#git.commit(tracking);
  }

  /** For a commit whose branch may be gone. Nothing if the remote does not give it. */
  async fetch(commit: string): Promise<string | undefined> {
    if (!(await this.#git.commit(commit)))
      await this.#git.text([...FETCH, '--', this.name, commit], { allow: [1, 128] });
    return this.#git.commit(commit);
  }

  /** Moves a branch on to `change.to`. The remote refuses if that would drop a commit. */
  async push(branch: string, change: Range): Promise<void> {
    if (await this.#hasLfsFiles(change)) await this.#git.text(['lfs', 'push', this.name, change.to]);
    const flags = ['--porcelain', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
    const said = await this.#reach(['push', ...flags, '--', this.name, `${change.to}:refs/heads/${branch}`], [1]);
    if (/^[ *=]\t/m.test(said)) return;
    const why = oneLine(/^!\t.*\t(.*)$/m.exec(said)?.[1] ?? 'git gave no reason', 300);
    throw new Refusal(`${this.name} refused the push to ${branch}: ${why}. See whether a rule protects that branch.`);
  }

  /** Git LFS uploads its files from a hook, and nightq runs no hooks. */
  async #hasLfsFiles(change: Range): Promise<boolean> {
    const files = (await fileChanges(this.#git, change)).flatMap(({ file, after }) => (after ? file : []));
    const found = await this.#git.list(['check-attr', '-z', '--stdin', 'filter'], { input: files.join('\0') });
    return found.some((value, index) => index % 3 === 2 && value === 'lfs');
  }

  #reach(args: string[], allow?: number[]): Promise<string> {
    return this.#git.text(args, { allow }).catch((error: Error) => {
      throw new Unreachable(`${error.message} See that this works without a prompt: git ls-remote ${this.name}`);
    });
  }
}
