import { expect, onTestFinished, test, vi } from 'vitest';
import { futureTime } from '../../src/config/when.ts';
import { createProject } from '../support/project.ts';

const HOUR = 3_600_000;
const fromNow = (ms) => new Date(Date.now() + ms).toISOString();

// The clocks there go forward in the night that follows.
test.each([
  ['23:00', '2026-03-28T22:00Z'],
  [' 11 PM ', '2026-03-28T22:00Z'],
  ['22:00', '2026-03-29T20:00Z'],
  ['07:00', '2026-03-29T05:00Z'],
  ['7.30am', '2026-03-29T05:30Z'],
  ['12am', '2026-03-28T23:00Z'],
  ['24:00', '2026-03-28T23:00Z'],
  ['midnight', '2026-03-28T23:00Z'],
  ['noon', '2026-03-29T10:00Z'],
  ['1h30m', '2026-03-28T22:30Z'],
  ['2026-04-01 9:00', '2026-04-01T07:00Z'],
  ['2026-04-01T09:00:00-04:00', '2026-04-01T13:00Z'],
])('at 22:00 in Berlin, %j is %s', (text, expected) => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(futureTime(text, '--at', Date.parse('2026-03-28T21:00Z'))).toBe(Date.parse(expected));
});

test.each(['', '7', '25:00', '23:60', '13pm', '-1h', 'soon', '2026-12-25', '2026-02-30T10:00'])(
  '%j is refused',
  (text) => {
    expect(() => futureTime(text, '--at')).toThrow('--at needs a time such as 23:00');
  },
);

test('--at holds a task until then', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  const id = await p.start('soon', '--at', '2s');
  await p.ok('run', '--wait');
  const { at, attempts } = p.task(id);
  expect(Date.parse(attempts[0].startedAt)).toBeGreaterThanOrEqual(Date.parse(at));
});

test('run --until lets a running attempt end and starts no other, except for someone who is waiting', async () => {
  const p = createProject({ providers: { a: 'mark began; pause work; echo done' }, settings: { parallel: 1 } });
  p.queue('first', { createdAt: '2020-01-01T00:00:00Z' });
  p.queue('second');
  await p.ok('run', '--until', '1h');
  await p.marked('began');
  await p.ok('run', '--until', fromNow(-1));
  p.release('work');
  await p.reaches('first', 'complete');
  expect((await p.ok('status', 'second')).stdout).toContain('nothing starts after');
  await p.ok('start', 'coder-agent', 'now', '--wait');
  expect(p.story('second')).toEqual([]);

  await p.ok('run');
  await p.reaches('second', 'complete');
});

test('a provider under its reserve gets no background work until its window resets', async () => {
  const p = createProject({ providers: { a: { script: 'echo done', reserve: 30 }, b: 'echo done' } });
  const reading = (percentUsed, resetAt) =>
    p.write(
      `${p.home}/.local/state/nightq/providers/a.json`,
      JSON.stringify({ reading: { at: fromNow(0), windows: [{ name: '5h', percentUsed, resetAt }] } }),
    );
  const run = async (id, fields) => {
    p.queue(id, fields);
    await p.ok('run', '--wait');
    return p.story(id);
  };
  reading(70, fromNow(HOUR));
  expect(await run('enough')).toEqual(['a ok']);

  reading(71, fromNow(HOUR));
  expect(await run('low')).toEqual(['b ok']);
  expect((await p.json('start', 'a', 'now', '--wait')).attempts).toMatchObject([{ provider: 'a' }]);
  expect((await p.ok('report')).stdout).toMatch(/\na .* 29% until \d\d:\d\d\nb .* unknown/);

  const resetAt = fromNow(1500);
  reading(99, resetAt);
  await run('waits', { chain: 'a' });
  expect(Date.parse(p.task('waits').attempts[0].startedAt)).toBeGreaterThanOrEqual(Date.parse(resetAt));
});
