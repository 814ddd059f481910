import { setTimeout as sleep } from 'node:timers/promises';
import type { DaemonOptions } from '../daemon/daemon.ts';
import { findDaemon } from '../daemon/find.ts';
import { ownEnvironment } from '../process/environment.ts';
import { isAlive, signal } from '../process/identity.ts';
import type { Directory } from '../state/directory.ts';
import { Refusal } from '../state/errors.ts';
import { recordStop } from '../state/run-state.ts';
import { packageFile } from '../state/user-folders.ts';
import { SECOND } from '../text/time.ts';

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

/** Ends the daemon and leaves attempts running. Returns its PID, if there was one. */
export async function stopDaemon(dir: Directory): Promise<number | undefined> {
  // First, so that a waiting command does not take this for a crash and start another.
  recordStop(dir);
  const daemon = findDaemon(dir);
  if (!daemon) return undefined;
  signal(daemon, 'SIGTERM');
  for (const deadline = Date.now() + 10 * SECOND; isAlive(daemon); await sleep(10)) {
    if (Date.now() > deadline) signal(daemon, 'SIGKILL');
  }
  await (await import('../daemon/take-over.ts')).stopOrphans(dir);
  return daemon.pid;
}
