import type { Git } from '../git/git.ts';
import { messageOf, Refusal } from '../state/errors.ts';

const PUSH = [
  'push',
  '--quiet',
  '--no-verify',
  '--no-signed',
  '--no-follow-tags',
  '--recurse-submodules=no',
  '--force',
  '--',
];
const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--refmap=', '--'];

/** A job's commits, on the shared remote: `in` is where it starts, and `out` its checkpoint. */
export class Refs {
  readonly #git: Git;
  readonly #remote: string;
  readonly #root: string;

  constructor(git: Git, remote: string, namespace: string) {
    this.#git = git;
    this.#remote = remote;
    this.#root = `refs/nightq/${namespace}`;
  }

  async push(job: string, side: 'in' | 'out', commit: string): Promise<void> {
    await this.#run([...PUSH, this.#remote, `${commit}:${this.#root}/${job}/${side}`]);
  }

  async fetch(job: string, side: 'in' | 'out', commit: string): Promise<void> {
    if (!(await this.#git.commit(commit))) await this.#run([...FETCH, this.#remote, `${this.#root}/${job}/${side}`]);
  }

  async list(): Promise<string[]> {
    return (await this.#run(['ls-remote', '--', this.#remote, `${this.#root}/*`])).match(/refs\/\S+/g) ?? [];
  }

  /** `isOpen` is asked after the refs are listed, so a job that has just been sent keeps its own. */
  async removeClosed(isOpen: (job: string) => boolean): Promise<void> {
    const closed = (await this.list()).filter(
      (ref) => ref.startsWith(`${this.#root}/`) && !isOpen(ref.split('/').at(-2) ?? ''),
    );
    if (closed.length > 0) await this.#run([...PUSH, this.#remote, ...closed.slice(0, 500).map((ref) => `:${ref}`)]);
  }

  #run(args: string[]): Promise<string> {
    return this.#git.text(args).catch((error: unknown) => {
      throw new Refusal(`${messageOf(error).replace(/\/\/[^/@\s]+@/g, '//')} Check remote under [cluster].`);
    });
  }
}
