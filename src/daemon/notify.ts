import { execa } from 'execa';
import { environmentFor } from '../providers/roster.ts';
import { expandHome } from '../state/places.ts';
import type { Status } from '../state/task.ts';
import { iso, SECOND } from '../text/time.ts';
import type { Context } from './context.ts';

export type Notification = { message: string } & (
  | { event: 'task'; taskId: string; status: Status; branch?: string }
  | { event: 'provider'; provider: string; outcome: string }
  | { event: 'drained'; waiting: number }
);

const TIME_LIMIT = 30 * SECOND;

/** Runs the user's hook and does not wait for it. */
export function notify(context: Context, notification: Notification): void {
  const { dir, configuration } = context;
  const [program, ...args] = configuration.settings.notify ?? [];
  if (!program) return;
  const hook = execa(expandHome(program), args, {
    cwd: dir.project,
    env: environmentFor(configuration.roster),
    extendEnv: false,
    detached: true,
    cleanup: false,
    reject: false,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  hook.stdin?.end(`${JSON.stringify({ ...notification, project: dir.project, time: iso(Date.now()) })}\n`);
  const timer = setTimeout(
    () => hook.pid && hook.exitCode === null && process.kill(-hook.pid, 'SIGKILL'),
    TIME_LIMIT,
  ).unref();
  void hook.then((result) => {
    clearTimeout(timer);
    if (result.failed) context.log(`the notify hook failed: ${result.shortMessage}`);
  });
}
