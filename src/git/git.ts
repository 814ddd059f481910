import { type ExecFileException, execFile } from 'node:child_process';
import fs from 'node:fs';
import { ownEnvironment } from '../process/environment.ts';
import { Refusal } from '../state/errors.ts';
import { MB } from '../state/files.ts';
import { oneLine } from '../text/plain.ts';
import { MINUTE } from '../text/time.ts';

/** Nobody is there to answer a hook or a prompt, and an agent may have written the hook. */
const UNATTENDED = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'core.quotePath=false',
  'core.safecrlf=false',
  'log.showSignature=false',
  'submodule.recurse=false',
];

export interface GitOptions {
  input?: string;
  env?: Record<string, string>;
  /** Exit codes, besides 0, that are answers and not failures. */
  allow?: number[];
  /** Output past this many bytes is dropped. */
  limit?: number;
  /** `latin1` keeps every byte, for output that may not be UTF-8. */
  encoding?: 'utf8' | 'latin1';
}

/** Runs git in one folder. */
export class Git {
  readonly cwd: string;
  readonly #env: Record<string, string>;

  constructor(cwd: string, env: Record<string, string> = {}) {
    this.cwd = cwd;
    this.#env = env;
  }

  with(env: Record<string, string>): Git {
    return new Git(this.cwd, { ...this.#env, ...env });
  }

  async result(args: readonly string[], options: GitOptions = {}): Promise<{ code: number; stdout: string }> {
    const { limit, encoding = 'utf8' } = options;
    const env = {
      ...ownEnvironment(),
      LC_ALL: 'C',
      GIT_TERMINAL_PROMPT: '0',
      GIT_OPTIONAL_LOCKS: '0',
      GIT_LITERAL_PATHSPECS: '1',
      ...this.#env,
      ...options.env,
    };
    const argv = [...UNATTENDED.flatMap((setting) => ['-c', setting]), ...args];
    // Not execa, which takes longer to load than all the rest of `agents start`.
    const { error, stdout, stderr } = await new Promise<{
      error: ExecFileException | null;
      stdout: string;
      stderr: string;
    }>((resolve) => {
      const settings = { cwd: this.cwd, env, encoding, maxBuffer: limit ?? 256 * MB, timeout: 10 * MINUTE };
      const child = execFile('git', argv, settings, (error, stdout, stderr) => resolve({ error, stdout, stderr }));
      child.stdin?.on('error', () => {}).end(options.input);
    });
    const code = error ? error.code : 0;
    if (limit && code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') return { code: 0, stdout };
    if (typeof code === 'number' && (code === 0 || options.allow?.includes(code)))
      return { code, stdout: stdout.replace(/\n$/, '') };
    if (code === 'ENOENT' && fs.existsSync(this.cwd))
      throw new Refusal('git is not on PATH. Install git 2.38 or later.');
    throw new Refusal(`git ${args[0]} failed: ${oneLine(stderr || String(error?.signal ?? error?.message), 600)}`);
  }

  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.result(args, options)).stdout;
  }

  /** For output that `-z` separates. */
  async list(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.text(args, options)).split('\0').filter(Boolean);
  }

  /** The commit that a name stands for, if any. */
  async commit(name: string): Promise<string | undefined> {
    return (
      (await this.text(['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`], { allow: [1] })) ||
      undefined
    );
  }

  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    // 128: the commit has since been collected.
    return (
      ancestor === descendant ||
      (await this.result(['merge-base', '--is-ancestor', ancestor, descendant], { allow: [1, 128] })).code === 0
    );
  }

  /** Makes a commit and moves no branch. It is the user's if git knows who they are. */
  async commitTree(tree: string, parents: readonly string[], message: string): Promise<string> {
    const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
    const first = await this.result(args, { input: `${message}\n`, allow: [128] });
    if (first.code === 0) return first.stdout;
    const [name, email] = ['nightq', 'nightq@localhost'];
    const env = {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: name,
      GIT_COMMITTER_EMAIL: email,
    };
    return this.text(args, { input: `${message}\n`, env });
  }
}
