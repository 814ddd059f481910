import fs from 'node:fs';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { createProject, until } from '../support/project.ts';

test('it says why each task waits, and what a running one uses over its whole tree', async () => {
  const child = `node -e "const held = Buffer.alloc(150e6, 1); console.log('ready'); setInterval(() => held, 1000)"`;
  const p = createProject({
    providers: { a: `${child} | { read line; mark ran; pause never; }`, b: 'echo done' },
    settings: { parallel: 1 },
  });
  await p.ok('providers', 'down', 'b', '2h');
  p.queue('busy', { createdAt: '2026-01-01T00:00:00Z' });
  p.queue('slot');
  p.queue('held', { hold: true });
  p.queue('child', { after: 'busy' });
  p.queue('picky', { chain: 'b' });
  p.queue('typo', { agent: 'codr-agent' });
  await p.ok('run');
  await p.marked('ran');

  const { stdout } = await p.ok('status');
  const under = (id) => stdout.match(new RegExp(`^${id} .*\\n  (.*)`, 'm'))[1];
  expect(stdout).toMatch(/^Task ID +Agent +Status +Created At +PID +Prompt$/m);
  expect(Number(under('busy').match(/^a · .* · CPU \d+% · (\d+) MB$/)[1])).toBeGreaterThan(140);
  expect(under('slot')).toContain('free slot');
  expect(under('held')).toContain('on hold');
  expect(under('child')).toBe('waits for busy');
  expect(under('picky')).toMatch(/b is down until/);
  expect(under('typo')).toContain("Did you mean 'coder-agent'?");
});

test('it lists all unfinished tasks and the latest 20 finished, unless asked', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  for (let n = 10; n < 35; n++) p.queue(`done${n}`, { status: 'complete', completedAt: `2026-01-01T00:${n}:00Z` });
  p.queue('open', { createdAt: '2020-01-01T00:00:00Z' });
  const ids = async (...args) => (await p.ok('status', ...args)).stdout.match(/^(done\d+|open)/gm);
  expect((await ids()).sort()).toEqual([...Array.from({ length: 20 }, (_, n) => `done${n + 15}`), 'open']);
  expect(await ids('--all')).toHaveLength(26);
  expect(await ids('Pending')).toEqual(['open']);
  expect((await p.json('status')).tasks).toHaveLength(26);
});

test.each([60, 80, 120])('it fits %i columns, and the id that it shows can be typed', async (columns) => {
  const p = createProject({ providers: { a: 'echo done' } });
  const id = await p.start(`${'导出报告 🚀 '.repeat(40)}\nsecond line`);
  const { stdout } = await p.ok('status', { env: { COLUMNS: String(columns) } });
  expect(Math.max(...stdout.split('\n').map((line) => stringWidth(line)))).toBeLessThanOrEqual(columns);
  expect((await p.json('status', stdout.split('\n')[1].split(' ')[0])).taskId).toBe(id);
});

test('one task shows its attempts, hand-offs, notes and the end of its log', async () => {
  const p = createProject({
    providers: { a: 'echo "mind the commas" > .nightq-notes.md; limit', b: 'echo "my answer"; echo "a remark" >&2' },
  });
  p.queue('task_one');
  p.queue('task_two', { hold: true });
  await p.ok('wait', 'one');
  const { stdout } = await p.ok('status', 'one');
  expect(stdout).toContain('a → b (quota)');
  expect(stdout).toMatch(/^1 +work +a .* quota$/m);
  expect(stdout).toMatch(/Notes\n.*mind the commas.*Answer\n +my answer.*End of the log\n.*a remark/s);
  expect(await p.agents('status', 'task')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('several tasks'),
  });
});

test('logs -f follows a task through a hand-off to its end', async () => {
  const p = createProject({ providers: { a: 'echo first; pause go; limit', b: 'echo second' } });
  p.queue('t');
  await p.ok('run');
  const logs = p.agents('logs', 't', '-f');
  let seen = '';
  logs.stdout.on('data', (data) => {
    seen += data;
  });
  await until(() => seen.includes('first'));
  p.release('go');
  expect((await logs).stdout).toMatch(/1\. a.*first.*a hit its quota.*2\. b.*second.*b finished/s);
});

test('it names an invalid file among the older tasks, even one that it has passed before', async () => {
  const p = createProject();
  await p.start();
  const done = (n) => ({ version: 1, status: 'complete', completedAt: `2026-01-01T00:${n}:00Z` });
  for (let n = 10; n < 40; n++) p.queue(`done${n}`, done(n));
  p.queue('done10', { ...done(10), chain: 7 });
  const first = await p.ok('status');
  expect(first.stderr).toContain("done10.json:1: 'chain'");
  expect(first.stdout).toContain('9 older tasks');
  expect(await p.ok('status')).toMatchObject({ stdout: first.stdout, stderr: first.stderr });

  p.queue('done11', { ...done(11), here: 'yes' });
  p.queue('done12', { ...done(12), status: 'pending' });
  fs.symlinkSync('loop.json', p.file('agents/tasks/loop.json'));
  const { stdout, stderr } = await p.ok('status');
  expect(stderr).toContain('loop.json');
  expect(stderr).toMatch(/done10\.json.*done11\.json:1: 'here'/s);
  expect(stdout).toMatch(/^done12 .* pending/m);
  expect(stdout).toContain('7 older tasks');
});
