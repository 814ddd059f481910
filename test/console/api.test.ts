import fs from 'node:fs';
import { expect, test } from 'vitest';
import { startConsole } from '../support/console.ts';
import { goalProject } from '../support/goal.ts';
import { createProject } from '../support/project.ts';

const HOUR = 3_600_000;
const ids = ({ tasks }) => tasks.map(({ taskId }) => taskId);
const ended = { startedAt: '2026-01-01T00:00:00Z', endedAt: '2026-01-01T00:01:00Z', outcome: 'ok' };

test('bad requests get a status and a reason, and queue nothing', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  p.queue('one');
  const c = await startConsole(p);
  for (const [route, body, status, reason] of [
    ['tasks', '{', 400, 'must be a JSON object'],
    ['tasks', {}, 400, "'prompt' is missing"],
    ['tasks', { prompt: ' ' }, 400, 'is empty'],
    ['tasks', { prompt: 'x', agent: 'coder' }, 400, 'Unknown agent'],
    ['tasks', { prompt: 'x', verify: 'true' }, 400, "'verify' is not"],
    ['tasks?status=done', undefined, 400, 'must be one of'],
    ['tasks?limit=-1', undefined, 400, 'whole number'],
    ['tasks/..%2Fconfig', undefined, 404, 'No task matches'],
    ['tasks/one/log?attempt=1', undefined, 400, 'has 0 attempts'],
    ['tasks/one/retry', {}, 409, 'Only a failed or cancelled'],
    ['providers/nobody/down', {}, 400, 'nobody'],
    ['providers/a/sideways', {}, 404, 'No such route'],
    ['tasks', { prompt: 'x'.repeat(1_100_000) }, 413, 'over 1 MB'],
  ])
    expect(await c.api(route, body), route).toEqual({ status, body: { error: expect.stringContaining(reason) } });
  expect((await p.json('status')).tasks).toHaveLength(1);
});

test('the overview follows files, broken settings and git, and leaves foreground tasks out', async () => {
  const p = createProject({ git: true, providers: { a: 'echo $AGENTS_TASK_ID > same.txt; echo done' } });
  const c = await startConsole(p);
  const overview = () => c.get('overview');
  p.queue('first');
  p.queue('second');
  p.queue('smoke', { kind: 'smoke', status: 'failed' });
  await expect
    .poll(overview)
    .toMatchObject({ total: 2, needsRun: true, waiting: { total: 2 }, attention: { total: 2 } });
  await p.ok('run', '--wait');
  await expect.poll(overview).toMatchObject({ needsRun: false, ready: { tasks: [{ diff: { added: 1 } }, {}] } });
  p.git('merge', '--quiet', 'agents/first');
  await expect.poll(overview).toMatchObject({
    ready: { total: 0 },
    attention: {
      tasks: [{ why: 'it conflicts with main in same.txt; have that resolved with `agents revise second`' }],
    },
  });
  await p.ok('stop');
  p.write('agents/config.toml', 'parallel = "many"');
  await expect.poll(overview).toMatchObject({ total: 2, problems: [expect.stringContaining('parallel')] });
});

test('with no daemon, it settles an attempt that has ended, and launches nothing', async () => {
  const p = createProject({ providers: { a: 'mark began; pause end; echo done' } });
  p.queue('first', { createdAt: ended.startedAt });
  p.queue('second');
  await p.ok('run', '--once');
  await p.marked('began');
  await startConsole(p);
  p.release('end');
  await p.reaches('first', 'complete');
  expect(p.marks('began')).toEqual(['first']);
});

test('tasks are searched by every word, newest first, a page at a time', async () => {
  const p = createProject();
  for (const day of [1, 2, 3])
    p.queue(`t${day}`, {
      prompt: `Export ${day > 1 ? 'CSV' : 'PDF'}`,
      status: 'complete',
      completedAt: `2026-01-0${day}`,
    });
  p.queue('t4', { status: 'failed', error: 'the csv export broke', completedAt: '2026-01-04' });
  const c = await startConsole(p);
  expect(ids(await c.get('tasks?q=csv+EXPORT'))).toEqual(['t4', 't3', 't2']);
  expect(await c.get('tasks?status=complete&offset=1&limit=1')).toMatchObject({ total: 3, tasks: [{ taskId: 't2' }] });
});

test('the timeline has runs, rows, hand-offs, hosts, and rests past and present', async () => {
  const p = createProject({ providers: { a: 'true', b: 'true' }, settings: { reset_margin: '0s' } });
  const zero = Date.now() - 10 * HOUR;
  const time = (hour) => zero + hour * HOUR;
  const iso = (hour) => new Date(time(hour)).toISOString();
  const held = (provider, from, to, more = {}) => ({
    provider,
    startedAt: iso(from),
    endedAt: iso(to),
    outcome: 'ok',
    ...more,
  });
  const done = (id, ...attempts) => p.queue(id, { status: 'complete', attempts });
  done('old', held('a', -30, -29, { outcome: 'rate_limit' }));
  done('passed', held('a', 0, 1, { outcome: 'quota', resetAt: iso(8) }), held('b', 1, 3));
  done('away', held('b', 1, 2, { host: 'builder' }));
  done('beside', held('b', 2, 4));
  done('early', held('a', 5, 6));
  const c = await startConsole(p);
  await c.api('providers/b/down', {});
  expect(await c.get('timeline')).toMatchObject({
    live: true,
    runs: [{ attempts: 5 }, { attempts: 1 }],
    handOffs: [{ from: 'passed#1', to: 'passed#2' }],
    lanes: [
      { provider: 'a', rows: 1, rests: [{ cause: 'quota', from: time(1), to: time(5) }] },
      { provider: 'b', rows: 2, bars: [{ row: 0 }, { row: 1 }], rests: [{ cause: 'manual', to: null }] },
      { provider: 'b@builder', bars: [{ host: 'builder' }], rests: [] },
    ],
  });
  expect(await c.get(`timeline?at=${time(-30)}`)).toMatchObject({
    live: false,
    run: 1,
    lanes: [
      { bars: [{ state: 'fault' }], rests: [{ to: time(-29) + 300_000 }] },
      { bars: [], rests: [] },
    ],
  });
});

test('the pages of a log join up exactly, in both directions', async () => {
  const p = createProject();
  p.queue('big', { status: 'complete', attempts: [{ provider: 'a', ...ended }] });
  const lines = (n) => Array.from({ length: n }, (_, index) => `línea ${index}\n`).join('');
  const log = `${lines(30_000)}${'x'.repeat(300_000)}\n${lines(20_000)}no newline`;
  p.write('agents/logs/big.1.log', log);
  const c = await startConsole(p);
  const page = (place) => c.get(`tasks/big/log?attempt=1&${place}`);
  const textOf = (pages) => pages.flatMap(({ entries }) => entries.map(({ text }) => text)).join('');
  const back = [await page('')];
  while (back[0].from > 0) back.unshift(await page(`before=${back[0].from}`));
  const forward = [await page('after=0')];
  while (forward.at(-1).to < Buffer.byteLength(log)) forward.push(await page(`after=${forward.at(-1).to}`));
  expect([textOf(back) === log, textOf(forward) === log, back.length > 5]).toEqual([true, true, true]);
  fs.rmSync(p.file('agents/logs/big.1.log'));
  expect(await page('')).toMatchObject({ size: 0, entries: [] });
});

test('a goal is one branch to merge, and a graph with its merges folded in', async () => {
  const p = goalProject({ one: 'echo 1 > "a b.txt"', two: { run: 'echo 2 > two.txt', after: ['one'] } });
  const { taskId } = await p.json('plan', 'both', '--verify', 'true', '--wait');
  const c = await startConsole(p);
  expect(ids((await c.get('overview')).ready)).toEqual([taskId]);
  const { steps } = await c.get(`tasks/${taskId}`);
  expect(steps.map(({ column, merge }) => [column, merge?.status])).toEqual([
    [0, undefined],
    [1, 'complete'],
    [2, 'complete'],
    [3, undefined],
  ]);
  expect((await c.get(`tasks/${taskId}/diff`)).files).toMatchObject([
    { name: 'a b.txt', added: 1 },
    { name: 'two.txt' },
  ]);
});

test('the demo serves a night whose branches merge, and leaves nothing behind', async () => {
  const p = createProject();
  const c = await startConsole(p, { args: ['demo', '--console'] });
  await expect
    .poll(() => c.get('overview'))
    .toMatchObject({ problems: [], ready: { total: 3 }, running: { total: 2 } });
  for (const id of ids((await c.get('overview')).ready))
    expect(await c.api(`tasks/${id}/merge`, {})).toMatchObject({ status: 200, body: { merged: true } });
  expect((await c.stop()).exitCode).toBe(0);
  await expect.poll(() => p.processes()).toEqual([]);
  expect(fs.readdirSync(p.env.TMPDIR)).toEqual([]);
  expect(p.exists('../home/.local')).toBe(false);
});
