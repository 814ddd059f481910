import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { filesOn, goalProject, TEAM_MEMBER } from '../support/goal.ts';
import { printedBy, runProgram } from '../support/program.ts';
import { isRunning, until } from '../support/project.ts';

const DIAMOND = {
  a: 'echo a > a; echo "a uses commas" > .nightq-notes.md',
  b: { run: 'cat a > b', after: ['a'] },
  c: { run: 'cat a > c', after: ['a'], skill: 'docs' },
  d: { run: 'cat b c > d', after: ['b', 'c'], skill: 'test' },
  e: { run: 'cat d', after: ['d'], skill: 'review' },
};

const queueGoal = (p, fields) => p.queue('g', { kind: 'goal', prompt: 'the whole goal', ...fields });

test('a goal is planned, done and merged into one branch, which is reported and merged as one task', async () => {
  const p = goalProject(DIAMOND, { settings: { verify: 'true' } });
  const { stdout } = await p.ok('plan', 'the whole goal', '--wait');
  expect(stdout).toMatch(
    /a is orchestrating\nplan: 5 tasks\na takes "make a".*the whole branch passes verify\n5\/5 tasks done/s,
  );
  const id = stdout.match(/Goal (\S+)/)[1];
  expect(p.git('branch', '--format=%(refname:short)').split('\n')).toEqual([`agents/${id}`, 'main']);
  expect(p.git('show', `agents/${id}:d`)).toBe('a\na');
  expect(p.task(`${id}.5-e`).result).toContain('a\na');
  expect(p.briefing(`${id}.4-d`, 1)).toMatch(
    /the whole goal.*\[complete\] make a.*\[yours\] make d.*\[pending\] make e.*did 2-b.*a uses commas/s,
  );
  expect(p.marks('mended')).toEqual([]);

  expect((await p.ok('status')).stdout).toMatch(/^task_\S+ +goal +complete.*\n└ \w{4}\.plan .*\n└ \w{4}\.1-a /m);
  expect((await p.json('report')).tasks).toMatchObject([
    { taskId: id, group: 'ready', verify: 'passed', diff: { files: 4 }, flags: [] },
  ]);
  expect((await p.ok('diff', id.slice(0, -1), '--stat')).stdout).toContain('4 files changed');
  expect((await p.json('prune', '--older-than', '0s')).removed).toEqual([]);
  await p.ok('merge', id);
  expect(p.git('log', '--format=%s')).toBe('the whole goal\nChange files');
  await p.ok('prune', '--older-than', '0s');
  expect([(await p.json('status')).tasks, p.git('branch')]).toEqual([[], '* main']);
});

test('the best judgement plans, and when it runs dry the next does; a written chain overrules that', async () => {
  const providers = {
    low: { script: TEAM_MEMBER, judgement: 1 },
    mid: { script: TEAM_MEMBER, judgement: 6 },
    top: { script: 'limit', judgement: 9 },
  };
  const p = goalProject({ a: 'echo a > a' }, { providers });
  queueGoal(p);
  expect((await p.ok('wait', 'g')).stdout).toMatch(/top is orchestrating\ntop hit its quota .*; mid is orchestrating/);
  p.write('agents/config.toml', '[chains]\norchestrator = ["low", "mid"]');
  expect((await p.ok('plan', 'again', '--wait')).stdout).toContain('low is orchestrating');
});

test('an invalid plan goes back to its author with the reason, within the bound on repairs', async () => {
  const stubborn = `echo '{"tasks": [{"id": "a", "prompt": "x", "skill": "cooking"}]}'`;
  const p = goalProject({ a: 'echo a > a' }, { providers: { a: stubborn, b: TEAM_MEMBER } });
  queueGoal(p);
  expect((await p.agents('wait', 'g')).exitCode).toBe(1);
  expect(p.story('g.plan')).toEqual(['a error', 'a error', 'a error']);
  expect(p.briefing('g.plan', 2)).toMatch(/could not be used, since .*cooking/);
  expect(p.task('g')).toMatchObject({ status: 'failed', error: expect.stringContaining('cooking') });

  p.configure({ providers: { a: TEAM_MEMBER } });
  await p.ok('retry', 'g');
  await p.ok('wait', 'g');
});

test('each task goes to whoever is best at its skill, less the work in hand, and status says why', async () => {
  const member = (...skills) => ({ script: TEAM_MEMBER, skills });
  const tasks = { one: 'pause go', two: 'pause go', three: { run: 'pause go', skill: 'docs' } };
  const p = goalProject(tasks, {
    providers: {
      writer: member('docs'),
      second: member('test', 'code'),
      coder: member('code'),
      barred: member('code'),
    },
  });
  queueGoal(p);
  await p.ok('run', '--only', 'writer,second,coder');
  await p.marked('ran', 3);
  expect(['1-one', '2-two', '3-three'].flatMap((step) => p.story(`g.${step}`))).toEqual([
    'coder running',
    'second running',
    'writer running',
  ]);
  expect((await p.ok('status', 'two')).stdout).toMatch(
    /best free for code: second 8\.5 .*coder 8 \(its skill no\. 1, less 2 for work in hand\)/,
  );
});

test("eval scores steer assignment, unless the user set the provider's skills", async () => {
  const providers = { a: TEAM_MEMBER, b: TEAM_MEMBER, c: { script: TEAM_MEMBER, skills: ['docs'] } };
  const p = goalProject({ x: 'true' }, { providers });
  const evals = { one: { skill: 'code', passed: true, at: '2026-01-01T00:00:00Z' } };
  for (const name of ['b', 'c'])
    p.write(`../home/.local/state/nightq/providers/${name}.json`, JSON.stringify({ evals }));
  queueGoal(p, { chain: 'c,a,b' });
  await p.ok('wait', 'g');
  expect(p.story('g.1-x')).toEqual(['b ok']);
});

const TOGETHER = 'until [ "$(grep -c . "$TEST_ROOT/signals/ran")" -ge 2 ]; do sleep 0.02; done';

test.each([
  ['a conflict', { a: `${TOGETHER}; echo a > same`, b: `${TOGETHER}; echo b > same` }, 'true', ['a ok', 'verify ok']],
  [
    'a failure',
    { a: `${TOGETHER}; touch a`, b: `${TOGETHER}; touch b` },
    '[ ! -e a ] || [ ! -e b ] || [ -e same ]',
    ['verify error', 'verify ok', 'a ok', 'verify ok'],
  ],
])('%s after merging goes to an agent', async (_name, tasks, verify, story) => {
  const p = goalProject(tasks);
  p.write('../mend', 'echo both > same');
  queueGoal(p, { verify });
  await p.ok('wait', 'g');
  expect(p.marks('mended').map((id) => p.story(id))).toEqual([story]);
  expect(p.git('show', 'agents/g:same')).toBe('both');
});

test('a verify that can pass only when all is done costs no repair, and the whole must pass it', async () => {
  const p = goalProject({ a: 'touch a', b: { run: 'touch b', after: ['a'] } });
  queueGoal(p, { verify: 'cat a b c' });
  expect((await p.agents('wait', 'g')).exitCode).toBe(1);
  expect(p.marks('ran')).toEqual(['g.1-a', 'g.2-b']);
  expect(p.task('g').error).toMatch(/^2\/2 tasks done; .*verify fails/);

  p.write('../mend', 'touch c');
  await p.ok('retry', 'g');
  await p.ok('wait', 'g');
  expect(filesOn(p, 'agents/g')).toEqual(['README.md', 'a', 'b', 'c']);
});

test('a failed task fails the goal once the rest is done, and retrying it goes on', async () => {
  const p = goalProject({
    a: '[ -e "$TEST_ROOT/signals/ok.go" ] && touch a || exit 1',
    b: { run: 'touch b', after: ['a'] },
    c: 'touch c',
  });
  queueGoal(p);
  expect((await p.agents('run', '--wait')).stdout).toContain('1/3 tasks done; g.1-a failed');
  expect(filesOn(p, 'agents/g')).toEqual(['README.md', 'c']);
  p.release('ok');
  await p.ok('retry', '1-a');
  await p.reaches('g', 'complete');
  expect(filesOn(p, 'agents/g')).toEqual(['README.md', 'a', 'b', 'c']);
});

test('cancelling a goal cancels its steps, with or without a daemon, and retry brings them back', async () => {
  const p = goalProject({ a: 'mark pid $$; pause go; touch a', b: { run: 'touch b', after: ['a'] } });
  queueGoal(p);
  await p.ok('run');
  const [pid] = await p.marked('pid');
  await p.ok('stop');
  await p.ok('cancel', 'g');
  expect(isRunning(pid)).toBe(false);
  expect(['g', 'g.1-a', 'g.2-b'].map((id) => p.task(id).status)).toEqual(['cancelled', 'cancelled', 'cancelled']);
  p.release('go');
  await p.ok('retry', 'g');
  await p.ok('wait', 'g');
  expect(filesOn(p, 'agents/g')).toEqual(['README.md', 'a', 'b']);
});

test("a draft's files can be edited and deleted before it is released", async () => {
  const p = goalProject({ a: { run: 'touch a', after: ['b'] }, b: 'touch b' });
  const { stdout } = await p.ok('plan', 'the whole goal', '--draft');
  const [first, second] = stdout.match(/agents\/tasks\/\S+/g);
  const id = stdout.match(/agents release (\S+)/)[1];
  p.write(first, p.read(first).replace('touch a', 'touch edited'));
  p.write(second, '{');
  expect((await p.agents('release', id)).stderr).toContain('Nothing was released');
  fs.rmSync(p.file(second));
  await p.ok('run');
  expect(p.marks('ran')).toEqual([]);
  await p.ok('release', id);
  expect((await p.reaches(id, 'complete')).summary).toBe('1/1 tasks done');
  expect(filesOn(p, `agents/${id}`)).toEqual(['README.md', 'edited']);
});

test('a goal can be revised onto a base that has moved, and discarded', async () => {
  const p = goalProject({ a: 'echo a > a' }, { settings: { verify: 'true' } });
  queueGoal(p);
  await p.ok('wait', 'g');
  p.commit({ later: 'later\n' });
  await p.ok('revise', 'g', 'RUN: cat a later > more', '--wait');
  expect(p.git('show', 'agents/g:more')).toBe('a\nlater');
  expect((await p.ok('diff', 'g', '--stat')).stdout).toContain('2 files changed');
  expect((await p.agents('discard', '1-a')).stderr).toContain("already on its goal's branch");
  await p.ok('discard', 'g');
  expect(p.git('branch')).toBe('* main');
});

test('a discarded goal is planned afresh, and one that was merged can still be revised', async () => {
  const p = goalProject({ a: 'echo a > a' });
  queueGoal(p);
  for (const args of [
    ['wait'],
    ['discard'],
    ['retry'],
    ['wait'],
    ['merge'],
    ['discard'],
    ['revise', 'RUN: cat a > b', '--wait'],
  ])
    await p.ok(args[0], 'g', ...args.slice(1));
  expect(p.marks('ran')).toEqual(['g.1-a', 'g.1-a', 'g.revise1']);
  expect(p.git('diff', '--name-only', 'main', 'agents/g')).toBe('b');
});

test('a goal goes on without a failed task that is discarded, and past a failed merge whose task is revised', async () => {
  const p = goalProject({
    a: `${TOGETHER}; echo a > same`,
    b: 'pause go; [ -e same ] && rm same || echo b > same',
    c: { run: 'exit 1', after: ['a'] },
  });
  queueGoal(p);
  await p.ok('run');
  await until(() => p.exists('agents/tasks/g.3-c.json') && p.task('g.3-c').status === 'failed');
  p.release('go');
  expect((await p.reaches('g', 'failed')).error).toMatch(/^1\/3 tasks done.*discard the task/);

  await p.ok('revise', 'g.2-b', 'leave it alone', '--no-update');
  await p.ok('discard', 'g.3-c');
  await until(() => p.task('g').summary === '2/2 tasks done');
  expect(p.git('show', 'agents/g:same')).toBe('a');
});

test("steps that review each other's work are not taken for self-review", async () => {
  const member = (skill) => ({
    script: `[ $AGENTS_ACCESS = read-only ] && [ $AGENTS_TASK_ID != g.plan ] && echo "VERDICT: APPROVED" && exit\n${TEAM_MEMBER}`,
    skills: [skill],
  });
  const p = goalProject(
    { a: 'touch a', b: { run: 'touch b', skill: 'docs' } },
    { providers: { one: member('code'), two: member('docs') } },
  );
  queueGoal(p, { review: true });
  await p.ok('wait', 'g');
  expect([p.story('g.1-a'), p.story('g.2-b')]).toEqual([
    ['one ok', 'two approved'],
    ['two ok', 'one approved'],
  ]);
  expect((await p.json('report')).tasks[0].flags).toEqual(['not verified']);
});

test('outside git the tasks still run, in their order', async () => {
  const p = goalProject({ a: 'true', b: { run: 'true', after: ['a'] } }, { git: false });
  expect((await p.json('plan', 'the whole goal', '--wait')).result).toBe('- make a: did 1-a\n- make b: did 2-b');
});

test('killing the daemon again and again duplicates nothing', async () => {
  const p = goalProject(DIAMOND, { settings: { verify: 'true' } });
  queueGoal(p);
  for (const pause of fc.sample(fc.noBias(fc.nat(500)), { seed: 3, numRuns: 25 })) {
    if (p.task('g').status === 'complete') break;
    const daemon = p.agents('daemon');
    await new Promise((resolve) => daemon.stderr.once('data', resolve));
    await sleep(pause);
    daemon.kill('SIGKILL');
    await daemon;
  }
  await p.ok('wait', 'g');
  expect(p.marks('ran').sort()).toEqual(['g.1-a', 'g.2-b', 'g.3-c', 'g.4-d', 'g.5-e']);
  expect(p.story('g.plan')).toEqual(['a ok']);
  expect(p.git('show', 'agents/g:d')).toBe('a\na');
});

test("the library runs a goal on the caller's own providers", async () => {
  const p = goalProject({ a: 'a', b: { run: 'b', skill: 'docs', after: ['a'] } });
  const program = `
    const work = (name) => (prompt, { cwd, readOnly }) => {
      if (readOnly) return fs.readFileSync('../plan', 'utf8');
      fs.writeFileSync(cwd + '/' + name, name);
      return 'done';
    };
    const providers = [{ name: 'coder', skills: ['code'], judgement: 2, run: work('code') }, { name: 'wise', skills: ['docs'], judgement: 9, run: work('docs') }];
    const lines = [];
    const { branch } = await (await open({ providers })).plan('the goal', { onEvent: ({ message }) => lines.push(message) });
    print([branch, lines]);`;
  const [[branch, lines]] = await printedBy(runProgram(p, program));
  expect(lines).toEqual(
    expect.arrayContaining([
      'wise is orchestrating',
      'plan: 2 tasks',
      'coder takes "make a"',
      'wise takes "make b"',
      '2/2 tasks done',
    ]),
  );
  expect(filesOn(p, branch)).toEqual(['README.md', 'code', 'docs']);
});
