import { expect, test } from 'vitest';
import { createProject, isRunning, until } from '../support/project.ts';

/** Like the real ones, it lasts as long as the command that follows its flags. */
const INHIBITOR = 'mark awake $$; while [ "$1" != cat ]; do shift; done; exec "$@"';

test('the machine is kept awake while a task runs, and no longer', async () => {
  const p = createProject({ providers: { a: 'pause work; echo done' } });
  p.program('caffeinate', INHIBITOR);
  p.queue('t');
  p.queue('held', { hold: true });
  await p.ok('run');
  const [pid] = await p.marked('awake');
  expect(isRunning(pid)).toBe(true);
  p.release('work');
  await until(() => !isRunning(pid));
  expect(p.task('t').status).toBe('complete');
  expect(p.marks('awake')).toEqual([pid]);
});

test('it is kept awake for a task that waits for its time, and not after the daemon is killed', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  p.program('systemd-inhibit', INHIBITOR);
  await p.start('later', '--at', '3h');
  await p.ok('run');
  const [pid] = await p.marked('awake');
  expect(isRunning(pid)).toBe(true);
  await p.killDaemon();
  await until(() => !isRunning(pid));
});

test('an inhibitor that fails harms nothing', async () => {
  const p = createProject({
    providers: { a: 'until [ -e "$TEST_ROOT/signals/awake" ]; do sleep 0.02; done; echo done' },
  });
  p.program('systemd-inhibit', 'mark awake; exit 1');
  p.queue('t');
  await p.ok('run', '--wait');
  expect(p.story('t')).toEqual(['a ok']);
});
