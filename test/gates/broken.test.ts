import fs from 'node:fs';
import { expect, test } from 'vitest';
import { attempt, complete, plan, refused, reported } from '../support/branches.ts';
import { createProject } from '../support/project.ts';
import { ADD, BROKEN, createSuite, writes } from '../support/suite.ts';

const IDS = ['t1', 't2', 't3', 't4', 't5'];
const statuses = (p) => IDS.map((id) => p.task(id).status);

/** Five tasks, one at a time, of which the first fails and the rest are paused. */
async function pausedNight(options) {
  const p = createSuite({ ...options, settings: { parallel: 1, ...options.settings } });
  plan(p, Object.fromEntries(IDS.map((id) => [id, { script: `touch ${id}`, createdAt: '2026-01-01T00:00:00Z' }])));
  options.before?.(p);
  const output = await refused(p, 'run', '--wait');
  expect(statuses(p)).toEqual(['failed', 'pending', 'pending', 'pending', 'pending']);
  return { p, output };
}

test('a typo in verify costs one task, says why everywhere, and mending it resumes the night with no new agent call', async () => {
  const { p, output } = await pausedNight({
    settings: { notify: ['hook'] },
    before(project) {
      project.write('agents/config.toml', 'verify = "sh rnu.sh"');
      project.program('hook', 'cat >> "$TEST_ROOT/signals/events"');
    },
  });
  expect(p.marks('agent')).toEqual(['t1', 't1', 't1']);
  expect(output).toMatch(/paused, since verify fails on main \(.*rnu\.sh.*\).*agents run --anyway/);
  const { tasks, problems } = await p.json('status');
  expect([tasks.length, problems[0].message]).toEqual([
    5,
    expect.stringContaining('verify fails on main before any agent'),
  ]);
  expect(p.marks('events').filter((line) => line.includes('"event":"gate"'))).toHaveLength(1);
  expect(await reported(p)).toMatchObject({
    t1: { flags: ['verify also fails on the base commit'] },
    t2: { group: 'attention' },
  });

  p.write('agents/config.toml', '');
  expect(await p.json('retry', '--failed', '--gates-only')).toMatchObject([{ taskId: 't1' }]);
  for (const id of IDS) await p.reaches(id, 'complete');
  expect(p.marks('agent')).toEqual(['t1', 't1', ...IDS]);
  expect((await reported(p)).t1).toMatchObject({ group: 'ready', flags: [] });
  await expect
    .poll(() => fs.readdirSync(p.file('agents/tasks')).filter((name) => name.startsWith('check')))
    .toEqual([]);
});

test('a commit that mends the base ends the pause, and a passing check clears the flag', async () => {
  const { p } = await pausedNight({ settings: { repairs: 0 }, files: { 'src/calc.sh': BROKEN } });
  p.commit({ 'src/calc.sh': ADD });
  await p.reaches('t5', 'complete');
  await p.ok('check');
  expect((await reported(p)).t1).toMatchObject({ status: 'failed', flags: [] });
  await p.ok('retry', '--failed', '--gates-only');
  await p.reaches('t1', 'complete');
  expect(p.marks('agent')).toEqual(IDS);
});

test('--anyway goes on, and a task that someone waits for is not held up', async () => {
  const { p } = await pausedNight({ settings: { repairs: 0 }, files: { 'src/calc.sh': BROKEN } });
  p.write(`${p.root}/scripts/t1`, writes({ 'src/calc.sh': BROKEN, more: '' }));
  await refused(p, 'revise', 't1', 'again', '--wait');
  expect(p.marks('agent')).toEqual(['t1', 't1']);
  await refused(p, 'run', '--anyway', '--wait');
  expect(statuses(p)).toEqual(IDS.map(() => 'failed'));
});

test('while the base fails its tasks go one at a time, until one has passed there', async () => {
  const p = createSuite({ files: { 'src/calc.sh': BROKEN } });
  expect(await refused(p, 'check')).toContain('failing: add 2 2 is 4');
  const script = (id) => `pause ${id}; ${writes({ 'src/calc.sh': ADD, [id]: '' })}`;
  plan(
    p,
    Object.fromEntries(IDS.slice(0, 3).map((id) => [id, { script: script(id), createdAt: '2026-01-01T00:00:00Z' }])),
  );
  const { launched, waiting } = await p.json('run');
  expect([launched.length, waiting.length, waiting[0].reason]).toEqual([
    1,
    2,
    expect.stringContaining('one at a time'),
  ]);
  p.release('t1');
  await p.marked('agent', 3);
  expect(['t2', 't3'].map((id) => p.task(id).status)).toEqual(['running', 'running']);
});

test('a task that passed before the base was known to fail keeps the night going', async () => {
  const p = createSuite({ settings: { parallel: 1, repairs: 0 }, files: { 'src/calc.sh': BROKEN } });
  await complete(p, { mends: writes({ 'src/calc.sh': ADD }) });
  await attempt(p, { t1: 'touch a', t2: 'touch b' });
  expect(['t1', 't2'].map((id) => p.task(id).status)).toEqual(['failed', 'failed']);
});

test("a task's own verify may fail on the base, and pauses nothing", async () => {
  const p = createSuite({ settings: { parallel: 1, repairs: 0 } });
  await attempt(p, {
    t1: { script: 'touch a', verify: 'false' },
    t2: { script: 'touch b', verify: 'false' },
    t3: 'touch c',
  });
  expect(IDS.slice(0, 3).map((id) => p.task(id).status)).toEqual(['failed', 'failed', 'complete']);
});

test('when a registry comes back, the next try of the base resumes the night, failed setups included', async () => {
  const { p } = await pausedNight({
    settings: { setup: '[ -e "$TEST_ROOT/signals/registry.go" ] || { echo "error 503" >&2; exit 1; }' },
  });
  expect([p.marks('agent'), (await p.agents('retry', '--failed', '--gates-only')).stderr]).toEqual([
    [],
    expect.stringContaining('no finished work'),
  ]);
  p.release('registry');
  const file = 'agents/run/broken-gates.json';
  p.write(
    file,
    JSON.stringify(JSON.parse(p.read(file)).map((gate) => ({ ...gate, triedAt: Date.now() - 15 * 60_000 }))),
  );
  for (const id of IDS) await p.reaches(id, 'complete');
});

test('a setup that fails only once costs nothing', async () => {
  const p = createSuite({ settings: { setup: 'mkdir made && ! mkdir "$TEST_ROOT/once"' } });
  await complete(p, { t: 'touch x' });
  expect(p.story('t')).toEqual(['setup ok', 'a ok', 'verify ok']);
});

test('--gates-only calls no agent even when the gate fails again, and retry needs ids or --failed', async () => {
  const p = createSuite({ settings: { repairs: 1 } });
  await attempt(p, { t: writes({ 'src/calc.sh': BROKEN }) });
  await p.ok('retry', 't', '--gates-only');
  await refused(p, 'wait', 't');
  expect([p.marks('agent').length, p.task('t').error]).toEqual([2, 'verify fails: exit 1: failing: add 2 2 is 4']);
  for (const args of [[], ['t', '--failed']]) expect((await p.agents('retry', ...args)).exitCode).toBe(2);
});

test('check calls no model, always runs afresh, and leaves nothing behind', async () => {
  const p = createSuite({ settings: { setup: 'true', verify: 'suite' } });
  p.program('suite', 'mark suite');
  p.write('unsaved', '');
  expect((await p.ok('check')).stdout).toMatch(
    /will not see your changes\s+to\s+unsaved.*setup and verify passed on main.*Ready for the night/s,
  );
  const { ok, findings } = await p.json('check');
  expect([ok, findings.map(({ name }) => name)]).toEqual([
    true,
    ['settings', 'git', 'providers', 'disk', 'sandbox', 'gates'],
  ]);
  expect([p.marks('suite').length, p.marks('agent')]).toEqual([2, []]);
  expect(fs.readdirSync(p.file('agents/tasks'))).toEqual(['.gitignore']);
});

test('check exits 1 and says what to change', async () => {
  const p = createProject({ git: true, settings: { gate_sandbox: 'required', verify: 'true' } });
  const problems = async () =>
    JSON.parse((await p.agents('check', '--json')).stdout).findings.filter(({ result }) => result === 'problem');
  expect(await problems()).toMatchObject([
    { name: 'providers', message: expect.stringContaining('Install Claude Code') },
    { name: 'sandbox', message: expect.stringContaining('install bubblewrap') },
    { name: 'gates', message: expect.stringContaining('gate_sandbox is "required"') },
  ]);
  p.write('agents/config.toml', 'gate_sandbox = "off"');
  expect(await refused(p, 'check')).toMatch(/user\s+settings\s+only/);
});

test('with no sandbox to be had, the gates run and the report says so', async () => {
  const p = createSuite({ settings: { gate_sandbox: 'auto' } });
  await complete(p, { t: 'touch x' });
  expect((await reported(p)).t).toMatchObject({
    group: 'ready',
    warnings: [{ code: 'unsandboxed', message: expect.stringContaining('install bubblewrap') }],
  });
});
