import markdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { createNight, night } from '../support/batch.ts';
import { attempt, complete, createRepository, edit, plan, reported, WORKER } from '../support/branches.ts';
import { says } from '../support/suite.ts';

test('it says what is ready, what needs the user and why, and what each provider did', async () => {
  const p = createRepository({ providers: { a: 'touch half; limit', b: WORKER, c: 'echo "VERDICT: APPROVED"' } });
  p.commit({ 'test/old.js': 'old\n', 'src/a.test.ts': 'a\n', 'src/b.test.ts': 'moved\n', 'src/latest.ts': 'b\n' });
  await complete(p, { good: { script: 'echo x > README.md', verify: 'true', review: true, prompt: 'add CSV export' } });
  await attempt(p, {
    deletes: 'rm -r test src/a.test.ts src/latest.ts; mv src/b.test.ts src/c.test.ts',
    idle: { script: '', verify: 'true' },
    broken: { script: 'echo "it broke" >&2; exit 1', chain: 'b' },
  });
  plan(p, { queued: '', later: { script: '', at: '2999-01-01T00:00:00Z' }, held: { script: '', hold: true } });
  p.write('agents/tasks/torn.json', '{');
  await p.ok('providers', 'down', 'c');

  const { tasks, providers, problems } = await p.json('report');
  const byId = Object.fromEntries(tasks.map((task) => [task.taskId, task]));
  expect(byId.good).toEqual({
    accepted: false,
    pullRequest: null,
    merged: false,
    taskId: 'good',
    title: 'add CSV export',
    status: 'complete',
    group: 'ready',
    why: null,
    branch: 'agents/good',
    diff: { files: 2, added: 1, removed: 1, deleted: [] },
    verify: 'passed',
    verdict: 'approved',
    reviewer: 'c',
    flags: [],
    warnings: [],
    summary: expect.any(String),
    assumed: [],
    remarks: null,
    question: null,
    proof: { newTests: null, oldTests: null },
    proofNote: null,
    providers: ['a', 'b'],
    handOffs: [{ from: 'a', to: 'b', outcome: 'quota' }],
    tokens: { input: 0, cached: 0, output: 0 },
    milliseconds: expect.any(Number),
  });
  expect(byId).toMatchObject({
    deletes: { group: 'ready', flags: ['not verified', 'deleted test files: src/a.test.ts, test/old.js'] },
    idle: { group: 'attention', flags: ['no changes'] },
    broken: { group: 'attention', why: expect.stringContaining('it broke') },
    queued: { group: 'attention', why: 'waits for `agents run`' },
    later: { group: 'attention', why: expect.stringMatching(/^starts at .*agents run/) },
    held: { group: 'open' },
  });
  expect(providers).toMatchObject([
    { name: 'a', attempts: 1, state: 'resting', quota: null },
    { name: 'b', attempts: 5, state: 'up' },
    { name: 'c', attempts: 1, state: 'down' },
  ]);
  expect(providers.reduce((sum, { percentShare }) => sum + percentShare, 0)).toBeCloseTo(100, -1);
  expect(problems).toMatchObject([{ file: 'agents/tasks/torn.json' }]);

  for (const flags of [[], ['--markdown']]) {
    const [, ready, needs] = (await p.ok('report', ...flags)).stdout.split(/Ready to merge|Needs you/);
    for (const part of [
      '2 files, +1 -1 · verify passed · approved by c',
      'a → b (quota)',
      'agents merge good',
      'not verified',
    ])
      expect(ready).toContain(part);
    for (const part of ['it broke', 'no changes', 'agents providers up c', 'torn.json', 'unknown'])
      expect(needs).toContain(part);
  }
});

test('by default it covers a day and older unmerged branches, and --since is exact', async () => {
  const p = createRepository();
  await attempt(p, { recent: 'touch r', unmerged: 'touch u', failed: 'touch f; exit 1', merged: 'touch m' });
  await p.ok('merge', 'merged');
  const completedAt = new Date(Date.now() - 30 * 3_600_000).toISOString();
  for (const id of ['unmerged', 'failed', 'merged']) edit(p, id, { completedAt });
  const ids = async (...flags) => Object.keys(await reported(p, ...flags)).sort();

  expect(await ids()).toEqual(['failed', 'recent', 'unmerged']);
  expect(await ids('--since', '12h')).toEqual(['recent']);
  expect(await ids('--since', '2d')).toHaveLength(4);
  expect((await p.agents('report', '--since', '12')).exitCode).toBe(2);
});

test("a prompt's markup and escape codes stay text", async () => {
  const p = createRepository();
  p.queue('t', { prompt: '\x1b[2J![a](http://x.test/i) <img src=x> | `b` **c**' });
  expect((await p.ok('report')).stdout).not.toContain('\x1b');
  const html = markdownIt({ html: true }).render((await p.ok('report', '--markdown')).stdout);
  expect(html).toContain('<strong>![a](http://x.test/i) &lt;img src=x&gt; | `b` **c**</strong>');
});

test('with no tasks it says so, and creates nothing', async () => {
  const p = createRepository();
  expect((await p.ok('report')).stdout).toMatch(/^Nothing is ready to merge\.\nNo tasks since/);
  expect(p.exists('agents')).toBe(false);
});

test('a long report gives ready tasks in brief and merged ones on a line, and keeps every assumption', async () => {
  const p = createNight({ settings: { verify: '' } });
  const ids = Array.from({ length: 14 }, (_, n) => `t${n}`);
  const assuming = (id) => [id, { script: `touch ${id}${says(`I made ${id}.\nASSUMED: guess ${id}`)}` }];
  await night(p, Object.fromEntries(ids.map(assuming)));
  const lines = async () => (await p.ok('report', { env: { LINES: '24', COLUMNS: '100' } })).stdout.split('\n');
  const before = await lines();
  expect(before[0]).toBe('14 ready, with no verify to test them together: agents merge --ready.');
  expect(before.slice(4, 7)).toEqual(['  do t0 · 1 file, +0 -0 · t0', '    "I made t0."', '    Assumed: guess t0']);
  await p.ok('merge', 't0', 't1');
  expect((await lines()).filter((line) => /t[01]\b/.test(line))).toEqual([
    '  do t0 · merged · t0',
    '  do t1 · merged · t1',
  ]);
  await p.ok('merge', '--ready');
  expect((await lines()).slice(0, 5)).toEqual([
    'Nothing is ready to merge.',
    expect.any(String),
    '',
    'Nothing left to do',
    '  14 tasks merged. To clear their branches: agents prune --merged',
  ]);
});
