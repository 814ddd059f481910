import { expect, test } from 'vitest';
import { createProject, until } from '../support/project.ts';

const HOUR = 3_600_000;
const iso = (later) => new Date(Date.now() + later).toISOString();
const timeIn = (hours) => iso(hours * HOUR).slice(11, 16);
const hoursIn = (opens, closes) => `hours = "${timeIn(opens)}-${timeIn(closes)}"\n`;
const DONE = 'mark ran; echo done';
const ASKS = 'if grep -q Answered; then echo done; else echo "QUESTION: Which one?"; fi';

function project(settings, { a = DONE, git = false } = {}) {
  const p = createProject({ providers: { a }, git });
  p.write('agents/config.toml', settings);
  return p;
}

const queue = (p, ...ids) => ids.map((id, index) => p.queue(id, { createdAt: iso(index * 1000 - 60_000) }));
const ranAt = (later, tokens) => ({
  status: 'complete',
  completedAt: iso(later),
  attempts: [{ provider: 'a', startedAt: iso(later), endedAt: iso(later), outcome: 'ok', tokens }],
});

test('outside the hours every command says when work begins, and the daemon stays until then', async () => {
  const opens = timeIn(3);
  const p = project(`hours = "${opens}-${timeIn(5)}"`);
  expect((await p.ok('start', 'coder-agent', 'early')).stderr).toContain(`\`agents run\`, and then until ${opens}`);
  p.queue('failed', { status: 'failed' });
  p.queue('done', { status: 'complete' });
  p.queue('asking', { question: 'Which one?' });
  const night = await p.agents('run', '--wait');
  expect([night.exitCode, night.stdout]).toEqual([1, expect.stringContaining(`may start at ${opens}`)]);
  for (const words of ['start coder-agent late', 'retry failed', 'revise done more', 'answer asking this'])
    expect((await p.ok(...words.split(' '))).stderr).toContain(`It waits until ${opens}`);
  expect((await p.ok('status', 'done')).stdout).toContain(`may start at ${opens}`);
  expect((await p.json('report')).tasks.map(({ group }) => group)).toEqual(Array(5).fill('open'));
  expect(p.marks('ran')).toEqual([]);

  p.write('agents/config.toml', hoursIn(-1, 1));
  await p.marked('ran', 5);
});

test('the hours open by the clock alone', async () => {
  const p = project('hours = "22:00-07:00"');
  // The daemon's clock is ahead by what this file says, as after a sleep.
  const [clock, ahead] = [`${p.root}/clock.cjs`, `${p.root}/ahead`];
  const setClock = (time) => p.write(ahead, String(Date.parse(time) - Date.now()));
  p.write(
    clock,
    `const { now } = Date; Date.now = () => now() + Number(require('fs').readFileSync('${ahead}', 'utf8'));`,
  );
  setClock('2031-06-10T15:00Z');
  p.queue('t');
  const { waiting } = await p.json('run', { env: { NODE_OPTIONS: `--require ${clock}` } });
  expect(waiting).toEqual([{ taskId: 't', reason: expect.stringContaining('22:00') }]);
  setClock('2031-06-12T03:00Z');
  await p.reaches('t', 'complete');
});

test.each([
  ['the hours', hoursIn(3, 5), []],
  ['the budget', '[budget]\nattempts = 0', []],
  ['--until', '', ['--until', iso(-60_000)]],
])('whatever is waited for runs at once, despite %s', async (_, settings, flags) => {
  const p = project(settings, { a: ASKS });
  queue(p, 'left');
  p.queue('asking', { question: 'Which one?' });
  await p.ok('run', ...flags);
  await p.ok('answer', 'asking', 'this', '--wait');
  await p.ok('revise', 'asking', 'more', '--wait');
  p.queue('named', { prompt: 'Answered' });
  await p.ok('wait', 'named');
  await p.ok('start', 'coder-agent', 'Answered', '--wait');

  expect((await p.ok('revise', 'named', 'more')).stderr).toMatch(/^It waits (until|for)/m);
  expect((await p.json('run', ...flags)).waiting.map(({ taskId }) => taskId)).toEqual(['left', 'named']);
  expect([p.story('left'), p.story('named')]).toEqual([[], ['a ok']]);
});

test('once --until has passed, start says that it takes another run', async () => {
  const p = project('');
  await p.ok('run', '--until', iso(-60_000));
  expect((await p.ok('start', 'coder-agent', 'late')).stderr).toMatch(/for another `agents run`, since nothing starts/);
  await p.ok('stop');
  expect((await p.ok('start', 'coder-agent', 'later')).stderr).toContain('It waits for `agents run`.');
});

test('the budget ends the night, through a prune and a restart, until the next run', async () => {
  const p = project('[budget]\nattempts = 2');
  queue(p, 'one', 'two', 'three');
  const night = await p.agents('run', '--wait');
  expect([night.exitCode, night.stdout]).toEqual([1, expect.stringContaining('the budget of 2 attempts is spent')]);
  expect(await p.json('report')).toMatchObject({
    headline: expect.stringContaining('The budget of 2 attempts ended the night, and kept 1 task from beginning.'),
    budget: { used: { attempts: 2 }, endedTheNight: true },
  });
  expect((await p.ok('start', 'coder-agent', 'four')).stderr).toContain('the budget of 2 attempts is spent');

  for (const id of ['one', 'two']) await p.ok('discard', id);
  expect((await p.json('prune', '--older-than', '0s')).removed).toHaveLength(2);
  await p.killDaemon();
  const daemon = p.agents('daemon');
  await until(() => p.daemonPid());
  await p.ok('edit', 'three', '--priority', '1');
  expect((await p.ok('status')).stdout).toMatch(/is spent.*used 2 of 2 attempts/s);
  await p.ok('stop');
  await daemon;
  expect(p.marks('ran')).toHaveLength(2);

  await p.ok('run', '--wait');
  expect((await p.json('report')).budget).toMatchObject({ used: { attempts: 2 }, endedTheNight: false });
});

test('a task that has begun is repaired beyond the budget', async () => {
  const p = project('parallel = 1\nverify = "test -e fixed"\n[budget]\nattempts = 1', {
    a: '[ ! -e begun ] || touch fixed; touch begun; echo done',
  });
  queue(p, 'one', 'two');
  await p.agents('run', '--wait');
  expect([p.story('one'), p.story('two')]).toEqual([['a ok', 'verify error', 'a ok', 'verify ok'], []]);
});

test("with hours, tokens count from their opening, over all of the night's tasks, and a run gives none back", async () => {
  const p = project(`${hoursIn(-2, 2)}[budget]\ntokens = 2500`);
  p.queue('yesterday', ranAt(-3 * HOUR, { input: 9000, cached: 0, output: 0 }));
  for (let n = 0; n < 25; n++) p.queue(`t${n}`, ranAt(-HOUR, { input: 60, cached: 5000, output: 40 }));
  queue(p, 'next');
  expect((await p.json('run')).waiting[0].reason).toMatch(/2,500 tokens is spent; a new one begins at/);
  // The second reads only the latest of the finished tasks, unless it needs more.
  for (let n = 0; n < 2; n++) expect((await p.ok('status')).stdout).toMatch(/used\s2,500\sof\s2,500\stokens/);
  expect(p.marks('ran')).toEqual([]);
});

test('in the morning the report still says that the budget ended the night', async () => {
  const p = project(`${hoursIn(-9, -1)}[budget]\nattempts = 1`);
  p.queue('ran', ranAt(-8 * HOUR));
  p.queue('new');
  expect((await p.ok('report')).stdout).not.toContain('budget');
  p.queue('left', { createdAt: iso(-10 * HOUR) });
  expect((await p.json('report')).headline).toContain('The budget of 1 attempt ended the night, and kept 1 task');
});

test("a batch's conflict waits for the hours", async () => {
  const a =
    'if grep -q conflict; then mark resolved; echo both > shared; else echo $AGENTS_TASK_ID > shared; fi; echo done';
  const p = project(`verify = "true"\n${hoursIn(3, 5)}`, { a, git: true });
  await p.ok('wait', ...queue(p, 'one', 'two'));
  await p.ok('run', '--wait');
  expect((await p.json('report')).batches).toMatchObject([{ tasks: ['one'], leftOut: [{ taskId: 'two' }] }]);
  expect(p.marks('resolved')).toEqual([]);

  p.write('agents/config.toml', `verify = "true"\n${hoursIn(-1, 1)}`);
  await expect
    .poll(async () => (await p.json('report')).batches)
    .toMatchObject([{ state: 'passed', tasks: ['one', 'two'] }]);
});
