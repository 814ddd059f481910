import { describe, expect, test } from 'vitest';
import {
  complete,
  createRepository,
  edit,
  filesOn,
  numbered,
  plan,
  prune,
  reported,
  rewrite,
  setLine,
  squash,
} from '../support/branches.ts';

/** Gives the project a remote, and returns a git that runs in a teammate's clone of it. */
function withRemote(p) {
  for (const tool of ['git-upload-pack', 'git-receive-pack']) p.program(tool, `exec git ${tool.slice(4)} "$@"`);
  p.git('clone', '--bare', '.', '../remote.git');
  p.git('remote', 'add', 'origin', p.file('../remote.git'));
  p.git('push', '--set-upstream', 'origin', 'main');
  p.git('clone', '../remote.git', '../teammate');
  return (...args) => p.git('-C', '../teammate', ...args);
}

const MERGED = { group: 'done', why: 'merged' };

test('a branch that was squashed in on the remote is merged, and stays so when its lines are edited', async () => {
  const p = createRepository();
  p.commit({ f: numbered() });
  const teammate = withRemote(p);
  await complete(p, { t: `${setLine('f', 1, 'agent')}; echo new > g`, other: setLine('f', 10, 'other') });
  const push = (content) => {
    p.write('../teammate/f', content);
    teammate('commit', '--all', '--message', 'Edit');
    teammate('push');
  };
  push(numbered({ 4: 'before' }));
  teammate('fetch', p.path, 'agents/t');
  teammate('merge', '--squash', 'FETCH_HEAD');
  teammate('commit', '--message', 'A pull request');
  push(numbered({ 1: 'edited', 4: 'before' }));
  p.git('pull');
  expect(await reported(p)).toMatchObject({ t: MERGED, other: { group: 'ready' } });

  p.git('rm', 'g');
  p.git('mv', 'f', 'renamed');
  p.git('commit', '--message', 'Tidy');
  expect((await reported(p)).t).toMatchObject(MERGED);
  expect((await p.ok('merge', 't')).stdout).toContain('adds nothing to main, which has had it since');
  expect(await prune(p)).toEqual(['t']);
  expect(filesOn(p, 'main')).toEqual(['README.md', 'renamed']);
});

test('a merge stays one when its commit is amended and rebased, but not when it is dropped', async () => {
  const p = createRepository();
  await complete(p, { t: 'echo tpyo > x', t2: 'touch y' });
  await p.ok('merge', 't2', 't');
  p.write('x', 'typo\n');
  p.git('commit', '--all', '--amend', '--no-edit');
  p.git('rebase', '--onto', 'HEAD~2', 'HEAD~');
  expect(await reported(p)).toMatchObject({ t: MERGED, t2: { group: 'ready' } });
});

test('a branch of which the user took only a part is not merged', async () => {
  const p = createRepository();
  await complete(p, { t: 'echo 1 > x; echo 2 > y' });
  p.commit({ x: '1\n', y: 'something else\n' });
  expect((await reported(p)).t.group).toBe('attention');
  expect(await prune(p)).toEqual([]);
});

test('a child that the user squashes in whole takes its parent with it, though it changed its lines', async () => {
  const p = createRepository();
  await complete(p, { parent: 'echo 1 > x', child: { script: 'echo 2 > x', after: ['parent'] } });
  squash(p, 'agents/child');
  expect(await reported(p)).toMatchObject({ parent: MERGED, child: MERGED });
});

test.each([[[]], [['--no-update']]])(
  'revising %j a task that was squashed by hand brings back nothing',
  async (flags) => {
    const p = createRepository();
    await complete(p, { t: 'echo 1 > x; echo 2 > unwanted' });
    squash(p, 'agents/t');
    p.git('rm', 'unwanted');
    p.commit({ x: 'mine\n' });
    rewrite(p, 't', 'touch more');
    await p.ok('revise', 't', 'more', '--wait', ...flags);
    await p.ok('merge', 't');
    expect([p.read('x'), filesOn(p, 'main')]).toEqual(['mine\n', ['README.md', 'more', 'x']]);
  },
);

test('a task that was merged only into another branch than its base says so', async () => {
  const p = createRepository();
  await complete(p, { t: 'touch x', byHand: 'touch y' });
  p.git('switch', '--create', 'side');
  expect((await p.ok('merge', 't')).stdout).toMatch(/into side: do t\nNote that it started from main/);
  p.git('merge', '--no-edit', 'agents/byHand');
  expect((await reported(p)).byHand.why).toBe('merged into side, but not into main');
  p.git('switch', 'main');
  expect(await reported(p)).toMatchObject({
    t: { why: 'merged into side, but not into main' },
    byHand: { group: 'ready', flags: ['not verified', 'merged into side, but not into main'] },
  });
  expect((await p.ok('status', 't')).stdout).toMatch(/merged as \w{8} into side/);

  p.git('branch', '-D', 'side');
  expect((await reported(p)).t.group).toBe('ready');
});

test('a change that means nothing on another branch is not marked as merged there', async () => {
  const p = createRepository();
  p.git('branch', 'release');
  p.commit({ obsolete: '' });
  await complete(p, { t: 'rm obsolete' });
  p.git('switch', 'release');
  expect((await p.ok('merge', 't')).stdout).toBe('Task t adds nothing to release.');
  expect(await prune(p)).toEqual([]);
});

test('after a merge on a detached HEAD, prune keeps the branch until another holds the work', async () => {
  const p = createRepository();
  await complete(p, { t: 'touch x' });
  p.git('switch', '--detach');
  expect((await p.ok('merge', 't')).stdout).toMatch(/into the detached HEAD.*git switch -c/s);
  expect((await reported(p)).t.why).toBe('merged on a detached HEAD, but not into main');
  expect((await p.ok('prune', '--older-than', '0s')).stderr).toContain('Kept t: it was merged on a detached HEAD');
  p.git('switch', '--create', 'kept');
  expect(await prune(p)).toEqual(['t']);
});

test("a merge that only another task's branch still holds does not count", async () => {
  const p = createRepository();
  await complete(p, { t: 'touch x' });
  await p.ok('merge', 't');
  await complete(p, { later: 'touch y' });
  p.git('reset', '--hard', 'HEAD~');
  expect((await reported(p)).t.group).toBe('ready');
  expect(await prune(p)).toEqual([]);
});

test('run and report say when the base is behind what has been fetched', async () => {
  const p = createRepository();
  const teammate = withRemote(p);
  for (const _ of [1, 2]) teammate('commit', '--allow-empty', '--message', 'More');
  teammate('push');
  plan(p, { t: 'touch x' });
  expect((await p.ok('run', '--wait')).all).not.toContain('behind');

  p.git('fetch');
  p.commit({ mine: '' });
  plan(p, { next: 'touch y' });
  const warning = 'main is 2 commits behind origin/main';
  expect((await p.ok('run', '--wait')).stderr).toContain(warning);
  p.git('switch', '--create', 'side');
  for (const flags of [[], ['--markdown']]) expect((await p.ok('report', ...flags)).stdout).toContain(warning);
  expect((await p.json('report')).behind).toEqual([{ base: 'main', upstream: 'origin/main', commits: 2 }]);
});

describe('a task that puts files back to an earlier state is not taken for the commit that first made it', () => {
  test('after its parents have landed', async () => {
    const p = createRepository();
    await complete(p, {
      first: 'echo code > f; touch g',
      second: { script: 'echo DEBUG >> f; rm g', after: ['first'] },
      line: { script: 'echo code > f', after: ['second'] },
      file: { script: 'touch g', after: ['second'] },
    });
    for (const id of ['first', 'second']) {
      await p.ok('merge', id);
      expect(await reported(p)).toMatchObject({ line: { group: 'ready' }, file: { group: 'ready' } });
    }
    await p.ok('merge', 'line', 'file');
    expect([p.read('f'), p.exists('g')]).toEqual(['code\n', true]);
  });

  test("after the user's own commits have been rebased", async () => {
    const p = createRepository();
    for (const value of [1, 2, 1, 2]) p.commit({ f: `${value}\n` });
    await complete(p, { t: 'echo 1 > f' });
    p.git('switch', '--detach', 'main~4');
    p.git('rebase', p.commit({ pulled: '' }), 'main');
    expect(await prune(p)).toEqual([]);
    await p.ok('merge', 't');
    expect(p.read('f')).toBe('1\n');
  });

  test('after an earlier part of its own has landed', async () => {
    const p = createRepository();
    plan(p, { t: '' });
    for (const value of [1, 2, 1]) {
      rewrite(p, 't', `echo ${value} > f`);
      await p.ok(...(p.exists('f') ? ['revise', 't', 'again', '--no-update', '--wait'] : ['wait', 't']));
      await p.ok('merge', 't');
      expect(p.read('f')).toBe(`${value}\n`);
    }
  });
});

test('an old task is in the report again when its merge has been dropped', async () => {
  const p = createRepository();
  await complete(p, { kept: 'touch x', dropped: 'touch y' });
  await p.ok('merge', 'kept', 'dropped');
  for (const id of ['kept', 'dropped']) edit(p, id, { completedAt: '2020-01-01T00:00:00Z' });
  p.git('reset', '--hard', 'HEAD~');
  expect(Object.keys(await reported(p))).toEqual(['dropped']);
});

test.each([
  ['does nothing', 'attention', ''],
  ['settles it', 'ready', "printf '\\0both' > logo"],
])('a conflict in a binary file whose agent %s leaves the task %s', async (_name, group, script) => {
  const p = createRepository();
  await complete(p, { t: "printf '\\0theirs' > logo; touch x" });
  p.commit({ logo: '\0mine' });
  rewrite(p, 't', script);
  await p.ok('revise', 't', '--wait');
  expect(p.briefing('t', 2)).toContain('git could not put markers in logo');
  expect((await reported(p)).t.group).toBe(group);
  await p.ok('merge', 't');
});
