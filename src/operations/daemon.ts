import type { DaemonOptions } from '../daemon/daemon.ts';
import { ownEnvironment } from '../process/environment.ts';
import type { Directory } from '../state/directory.ts';
import { Refusal } from '../state/errors.ts';
import { packageFile } from '../state/user-folders.ts';

/** Starts a daemon in the background. Resolves with its exit code, if it exits while this process lives. */
export async function spawnDaemon(dir: Directory): Promise<number | undefined> {
  const { execa } = await import('execa');
  // A small young generation keeps a long-lived process small.
  const child = execa(process.execPath, ['--max-semi-space-size=2', packageFile('dist', 'daemon.js'), dir.root], {
    cwd: '/',
    env: ownEnvironment(),
    extendEnv: false,
    detached: true,
    cleanup: false,
    reject: false,
    stdio: 'ignore',
  });
  child.unref();
  return (await child).exitCode;
}

/** Runs the daemon in this process, with the queue open, until it is stopped. */
export async function runDaemon(dir: Directory, onLog: DaemonOptions['onLog']): Promise<void> {
  const { serve } = await import('../daemon/serve.ts');
  const other = await serve(dir, { open: true, onLog });
  if (other)
    throw new Refusal(`A daemon is already running for this project (PID ${other}). End it first with: agents stop`);
}
