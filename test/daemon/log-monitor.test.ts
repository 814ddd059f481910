import fs from 'node:fs';
import { expect, test } from 'vitest';
import { processes } from '../../src/process/table.ts';
import { usageOf } from '../../src/process/usage.ts';
import { createProject, isRunning, until } from '../support/project.ts';

const RETRYING = 'echo "Error: 529 overloaded, retrying" >&2';
const MB = 1024 * 1024;

test('a provider that hangs on a fault is replaced when another is free', async () => {
  const p = createProject({
    providers: { a: `while :; do ${RETRYING}; sleep 0.1; done`, b: 'echo done' },
    settings: { patience: '300ms' },
  });
  p.queue('t');
  await p.ok('run', '--wait');
  expect(p.story('t')).toEqual(['a overloaded', 'b ok']);
});

test('with no other provider free it is left to keep trying, until one comes back', async () => {
  const p = createProject({
    providers: { a: `while :; do ${RETRYING}; mark try; sleep 0.1; done`, b: 'echo done' },
    settings: { patience: '200ms' },
  });
  await p.ok('providers', 'down', 'b');
  p.queue('t');
  await p.ok('run');
  await p.marked('try', 15);
  expect(p.story('t')).toEqual(['a running']);
  await p.ok('providers', 'up', 'b');
  await p.reaches('t', 'complete');
  expect(p.story('t')).toEqual(['a overloaded', 'b ok']);
});

test('a provider that gets through after a fault is left alone', async () => {
  const p = createProject({
    providers: { a: `${RETRYING}; sleep 0.3; echo working; sleep 3; echo done`, b: 'echo done' },
    settings: { patience: '2s' },
  });
  p.queue('t');
  await p.ok('run', '--wait');
  expect(p.story('t')).toEqual(['a ok']);
});

test('timeout stops a busy attempt politely, and idle_timeout a silent one', async () => {
  const p = createProject({
    providers: {
      busy: 'trap "mark asked; exit 0" TERM; while :; do echo .; sleep 0.05; done',
      silent: 'pause never',
      good: 'echo done',
    },
    settings: { timeout: '3s', idle_timeout: '1500ms' },
  });
  p.queue('t');
  await p.ok('run', '--wait');
  expect(p.task('t').attempts.map(({ outcome, reason }) => [outcome, reason])).toEqual([
    ['timeout', 'still running after 3s'],
    ['timeout', 'no output for 1s'],
    ['ok', undefined],
  ]);
  expect(p.marks('asked')).toEqual(['t']);
});

test('an agent that ignores the polite signal is killed', async () => {
  const p = createProject({ providers: { a: 'trap "" TERM INT; mark pid $$; pause never' } });
  p.queue('t');
  await p.ok('run');
  const [pid] = await p.marked('pid');
  await p.ok('cancel', 't');
  expect(isRunning(pid)).toBe(false);
  expect(p.task('t')).toMatchObject({ status: 'cancelled', attempts: [{ outcome: 'cancelled', exitCode: 137 }] });
});

test('time that the machine slept does not count', async () => {
  const p = createProject({
    providers: { a: 'mark ran; pause go; echo done' },
    settings: { timeout: '4s', idle_timeout: '4s' },
  });
  p.queue('t');
  await p.ok('run');
  const daemon = p.daemonPid();
  process.kill(daemon, 'SIGSTOP');
  await until(() => Date.now() - Date.parse(p.task('t').attempts[0].startedAt) > 5000);
  process.kill(daemon, 'SIGCONT');
  // The daemon has looked at the attempt again by the time that it has answered.
  await p.ok('prune');
  p.release('go');
  await p.reaches('t', 'complete');
  expect(p.story('t')).toEqual(['a ok']);
});

test("a log past 256 MB stops the attempt, and the daemon's memory does not grow with it", async () => {
  const flood = `yes ${'x'.repeat(100)} | tr -d '\\n' | head -c ${260 * MB}; pause never`;
  const p = createProject({ providers: { a: flood, b: 'mark next; pause go; echo done' } });
  p.queue('t');
  await p.ok('run');
  await p.marked('next');
  const { memory } = await usageOf({ supervisor: processes.find(p.daemonPid()), marker: 'NO=such' });
  expect(p.task('t').attempts[0]).toMatchObject({ outcome: 'error', reason: expect.stringContaining('256 MB') });
  expect(memory).toBeLessThan(200 * MB);
  expect(fs.statSync(p.file('agents/tasks/t.json')).size).toBeLessThan(MB);
});

test('a long answer is cut in the task file, and whole in the log', async () => {
  const p = createProject({ providers: { a: 'echo first; yes middle | head -n 500000; echo last' } });
  p.queue('t');
  await p.ok('wait', 't');
  const { result } = p.task('t');
  expect(result.length).toBeLessThan(70_000);
  expect(result).toMatch(/^first\n.*the whole text is in the log.*\nlast$/s);
  expect((await p.ok('logs', 't', '--raw')).stdout).toBe(`first\n${'middle\n'.repeat(500_000)}last`);
});
