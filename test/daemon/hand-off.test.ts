import { expect, test } from 'vitest';
import { createProject, until } from '../support/project.ts';

const HOUR = 3_600_000;

test('a limit hands the task to the next provider, in the same worktree', async () => {
  const p = createProject({
    git: true,
    providers: {
      a: 'echo half > a.txt; echo "a.txt is done, b.txt is left" > .nightq-notes.md; echo "I wrote a.txt"; limit',
      b: 'cat a.txt > b.txt; echo "All done"',
    },
  });
  const id = await p.start('add CSV export');
  const { stdout } = await p.ok('run', '--wait');

  expect(stdout).toMatch(/a hit its quota \(back at \d\d:\d\d\); "add CSV export" goes to b/);
  expect(stdout).toContain('All done');
  expect(stdout).toContain(`Branch: agents/${id}`);
  expect(p.story(id)).toEqual(['a quota', 'b ok']);
  expect(p.git('ls-tree', '--name-only', `agents/${id}`).split('\n')).toEqual(['README.md', 'a.txt', 'b.txt']);
  expect(p.git('show', `agents/${id}:b.txt`)).toBe('half');
  expect(p.git('status', '--porcelain')).toBe('');

  const briefing = p.briefing(id, 2);
  for (const part of [
    'add CSV export',
    'a hit its quota',
    'I wrote a.txt',
    'b.txt is left',
    '# Files changed so far\n\na.txt',
  ])
    expect(briefing).toContain(part);
  expect(p.read(`agents/plans/${id}_plan.md`)).toContain('b.txt is left');
});

test('a resting provider gets no work, in this project or another of the same user', async () => {
  const p = createProject({ providers: { a: 'mark a; limit', b: 'echo done' }, settings: { parallel: 1 } });
  p.queue('one');
  p.queue('two');
  await p.ok('run', '--wait');
  p.write('../other/agents/tasks/three.json', '{"prompt": "elsewhere"}');
  await p.ok('wait', 'three', { cwd: p.file('../other') });

  expect(p.marks('a')).toEqual(['one']);
  const [attempt] = p.task('one').attempts;
  const a = (await p.json('providers')).find(({ name }) => name === 'a');
  expect(a.state).toBe('resting');
  expect(Date.parse(attempt.resetAt) - Date.parse(attempt.endedAt)).toBeCloseTo(3 * HOUR, -4);
  expect(Date.parse(a.until) - Date.parse(attempt.resetAt)).toBe(60_000);
});

test('with every provider resting, the task waits and starts when the first returns', async () => {
  const p = createProject({
    providers: { a: 'limit', b: '[ -e tried ] && echo done && exit; touch tried; limit "2 seconds"' },
    settings: { reset_margin: '0s' },
  });
  p.queue('t');
  const { stdout } = await p.ok('run', '--wait');
  expect(p.story('t')).toEqual(['a quota', 'b quota', 'b ok']);
  const [, limited, next] = p.task('t').attempts;
  expect(Date.parse(next.startedAt)).toBeGreaterThanOrEqual(Date.parse(limited.resetAt));
  expect(stdout).toMatch(/waits for a provider: b is resting until .*; a is resting until/);
});

test('with every provider down, the task stays pending until one is brought up', async () => {
  const p = createProject({
    providers: { a: '[ -e tried ] && echo done && exit; touch tried; echo "401 Unauthorized" >&2; exit 1' },
  });
  p.queue('t');
  const run = await p.agents('run', '--wait');
  expect(run.exitCode).toBe(1);
  expect(run.all).toContain('agents providers up a');
  expect(p.task('t').status).toBe('pending');
  expect((await p.ok('status')).stdout).toContain('agents providers up a');

  await p.ok('providers', 'up', 'a');
  await p.reaches('t', 'complete');
  expect(p.story('t')).toEqual(['a auth', 'a ok']);
});

test('errors go round the chain twice, rest nobody, and then fail the task', async () => {
  const p = createProject({ providers: { a: 'echo "it broke" >&2; exit 3', b: 'exit 4' } });
  p.queue('t');
  expect((await p.agents('run', '--wait')).exitCode).toBe(1);
  expect(p.story('t')).toEqual(['a error', 'b error', 'a error', 'b error']);
  expect(p.task('t')).toMatchObject({ status: 'failed', error: expect.stringContaining('4 tries') });
  expect(p.task('t').attempts.map(({ exitCode }) => exitCode)).toEqual([3, 4, 3, 4]);
  expect((await p.json('providers')).filter(({ state }) => state === 'up')).toHaveLength(2);

  await p.ok('retry', 't');
  await until(() => p.task('t').status === 'failed' && p.story('t').length === 8);
});

test('talk of limits in a prompt or an answer is not a fault', async () => {
  const p = createProject({ providers: { a: 'cat; echo "429 rate limit, retrying" >&2' } });
  p.queue('t', { prompt: "Handle: You've hit your usage limit. Try again in 3 hours." });
  await p.ok('run', '--wait');
  expect(p.story('t')).toEqual(['a ok']);
  expect((await p.json('providers')).find(({ name }) => name === 'a').state).toBe('up');
});

test('a cap on one model rests only that model', async () => {
  const p = createProject({
    providers: {
      a: '[ "$AGENTS_MODEL" = opus ] || { echo done; exit; }; echo "Opus weekly limit reached" >&2; exit 1',
    },
  });
  p.queue('one', { chain: ['a:opus', 'a:sonnet'] });
  p.queue('two', { chain: ['a:opus', 'a:sonnet'], after: 'one' });
  await p.ok('run', '--wait');
  const models = (id) => p.task(id).attempts.map(({ model, outcome }) => `${model} ${outcome}`);
  expect(models('one')).toEqual(['opus quota', 'sonnet ok']);
  expect(models('two')).toEqual(['sonnet ok']);
  expect((await p.json('providers')).find(({ name }) => name === 'a')).toMatchObject({
    state: 'resting',
    model: 'opus',
  });
});

test("a wrong model in a chain entry is only that task's error", async () => {
  const p = createProject({ providers: { a: 'echo "model not found: $AGENTS_MODEL" >&2; exit 1', b: 'echo done' } });
  p.queue('t', { chain: 'a:nonesuch,b' });
  await p.ok('run', '--wait');
  expect(p.story('t')).toEqual(['a error', 'b ok']);
  expect((await p.json('providers')).find(({ name }) => name === 'a').state).toBe('up');
});

test("the user's own pattern names a fault that nightq would not know", async () => {
  const p = createProject({
    providers: {
      a: { script: 'echo "E_KETTLE_DRY" >&2; exit 1', patterns: { quota: ['kettle_dry'] } },
      b: 'echo done',
    },
  });
  p.queue('t');
  await p.ok('run', '--wait');
  expect(p.story('t')).toEqual(['a quota', 'b ok']);
});

test("parents' answers and the user's notes reach the briefing", async () => {
  const p = createProject({ providers: { a: 'echo "answer of $AGENTS_TASK_ID"' } });
  p.queue('parent');
  const id = await p.start('go on', '--after', 'parent');
  await p.ok('note', id, 'keep the header row');
  await p.ok('run', '--wait');
  expect(p.briefing(id, 1)).toContain('answer of parent');
  expect(p.briefing(id, 1)).toContain('keep the header row');
});

test('a failed parent fails the tasks that wait on it, and retrying it revives them', async () => {
  const p = createProject({ providers: { a: '[ -e "$TEST_ROOT/signals/mended.go" ] && echo done' } });
  p.queue('parent');
  p.queue('child', { after: ['parent'] });
  p.queue('grandchild', { after: ['child'] });
  expect((await p.agents('run', '--wait')).exitCode).toBe(1);
  expect(p.task('grandchild')).toMatchObject({ status: 'failed', error: 'its parent child failed' });
  expect((await p.agents('retry', 'child')).stderr).toContain('agents retry parent');

  p.release('mended');
  await p.ok('retry', 'parent');
  await p.reaches('grandchild', 'complete');
});
