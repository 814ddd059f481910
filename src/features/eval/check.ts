// Runs code that a model wrote, in a folder of its own, and leaves nothing of it behind.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod/mini';
import { type EvalCase, type Files, writeFiles } from '../../config/evals.ts';
import { MARKER } from '../../process/environment.ts';
import { supervise } from '../../process/supervisor.ts';
import { stopTree } from '../../process/tree.ts';
import { MB, readTail, removeFolder } from '../../state/files.ts';
import { readRecord } from '../../state/validate.ts';
import { oneLine } from '../../text/plain.ts';
import { SECOND } from '../../text/time.ts';

/** Printed last, since code that calls process.exit(0) has not passed the checks after it. */
const FINISHED = 'nightq: the check ran to its end';

/** Node starts its report of a syntax error with the module that has it. A missing export is the agent's mistake. */
const BROKEN_CHECK = /^\S*\[eval1\]:\d+\n.*\n.*\n+(SyntaxError: (?!The requested module|Named export).*)/;

/** No file over 64 MB or so, and no endless spinning even if this process is killed and cannot stop it. */
const LIMITS = 'ulimit -c 0; ulimit -f 131072; ulimit -t "$0"; exec "$@"';

/** Runs an ES module among the given files. Returns why it failed, or nothing. */
export async function runCheck(
  script: string,
  given: Files,
  { check_timeout: timeout, subprocesses }: EvalCase,
  signal?: AbortSignal,
): Promise<string | undefined> {
  signal?.throwIfAborted();
  // Outside the project, whose package.json and node_modules must not affect the result.
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'nightq-eval-')));
  const at = (name: string): string => path.join(root, name);
  const cwd = at('case');
  const files = { done: at('done'), stdin: at('stdin'), stdout: at('stdout'), stderr: at('stderr') };
  try {
    writeFiles(cwd, given);
    fs.writeFileSync(files.stdin, `${script}\n;console.log(${JSON.stringify(FINISHED)});\n`);
    const node = [process.execPath, ...confinement(cwd, subprocesses), '--no-warnings', '--input-type=module'];
    const argv = ['/bin/sh', '-c', LIMITS, String(Math.ceil((4 * timeout) / SECOND) + 10), ...node];
    // Built from nothing, so that no key reaches it, whatever its name.
    const env = { PATH: process.env.PATH, HOME: cwd, TMPDIR: cwd, TZ: 'UTC', [MARKER]: path.basename(root) };
    const ended = await runFor(timeout, { argv, cwd, env, attempt: 1, files }, signal);
    signal?.throwIfAborted();
    if (!ended) return `it did not end within ${timeout / SECOND} s`;

    const exitCode = readRecord(files.done, z.object({ exitCode: z.int() }))?.exitCode;
    const [stdout, stderr] = [readTail(files.stdout, MB), readTail(files.stderr, MB)];
    if (exitCode === 0) return stdout.includes(FINISHED) ? undefined : 'it exited before the check was over';
    const broken = stderr.match(BROKEN_CHECK)?.[1];
    if (broken) throw new Error(`the case's check is not valid JavaScript: ${broken}`);
    const cause = stderr.match(/^\w*Error\b.*/m)?.[0] ?? stdout.match(/^\s*(?:not ok|✖) .*/m)?.[0];
    return oneLine(cause?.replaceAll(`${cwd}/`, '') ?? `exit ${exitCode ?? 'by a signal'}`);
  } finally {
    await removeFolder(root);
  }
}

/** Node's permission model guards against accidents. It is no sandbox, and Node 20's leaves the network open. */
function confinement(folder: string, subprocesses: boolean): string[] {
  return [
    process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission',
    `--allow-fs-read=${folder}`,
    `--allow-fs-write=${folder}`,
    ...(subprocesses ? ['--allow-child-process'] : []),
  ];
}

/** Returns whether it ended by itself. Either way, all that it started is gone. */
async function runFor(timeout: number, job: Parameters<typeof supervise>[0], signal?: AbortSignal): Promise<boolean> {
  let settle: (ended: boolean) => void = () => {};
  const outcome = new Promise<boolean>((resolve) => {
    settle = resolve;
  });
  const giveUp = (): void => settle(false);
  const { identity, go } = await supervise(job, () => settle(true));
  const timer = setTimeout(giveUp, Math.min(timeout, 2 ** 31 - 1));
  signal?.addEventListener('abort', giveUp);
  try {
    go();
    return !signal?.aborted && (await outcome);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', giveUp);
    const tree = { supervisor: identity, marker: `${MARKER}=${job.env[MARKER]}`, justSeen: true };
    await stopTree(tree, { ask: 'everyone', grace: 0 });
  }
}
