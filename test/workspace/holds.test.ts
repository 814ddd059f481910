import { describe, expect, test } from 'vitest';
import {
  collectGarbage,
  complete,
  createRepository,
  edit,
  filesOn,
  prune,
  refused,
  reported,
  rewrite,
  squash,
} from '../support/branches.ts';

const holds = (p) => p.git('for-each-ref', '--format=%(refname)', 'refs/nightq').split('\n').filter(Boolean);

test('git collects no commit that a task names, and prune lets go of them', async () => {
  const p = createRepository();
  p.commit({ draft: '' });
  await complete(p, {
    parent: 'touch p',
    child: { script: 'touch c', after: ['parent'] },
    reader: { script: '', agent: 'reviewer-agent', after: ['parent'] },
    merged: 'touch m',
    deleted: 'touch d',
  });
  await p.ok('merge', 'merged');
  p.git('reset', '--hard', 'HEAD~2');
  p.commit({ later: '' });
  await p.ok('revise', 'parent', '--wait');
  await p.ok('discard', 'merged');
  p.git('branch', '-D', 'agents/deleted');
  collectGarbage(p);

  const named = JSON.stringify((await p.json('status')).tasks).match(/\b[0-9a-f]{40}\b/g);
  expect(named.length).toBeGreaterThan(5);
  for (const commit of named) expect(p.git('cat-file', '-t', commit)).toBe('commit');
  await p.ok('revise', 'child', '--wait');
  await p.ok('merge', 'child');
  expect(filesOn(p, 'main')).toEqual(['README.md', 'c', 'later', 'p']);
  expect(await prune(p)).toHaveLength(5);
  expect(holds(p)).toEqual([]);
});

test('a task whose start is gone is one problem, is kept by prune, and gets a new start from revise', async () => {
  const p = createRepository();
  await complete(p, { bad: 'touch x', good: 'touch y' });
  edit(p, 'bad', { startCommit: 'f'.repeat(40), baseCommit: undefined });
  p.commit({ later: '' });
  const { tasks, problems } = await p.json('report');
  expect(tasks).toMatchObject([{ taskId: 'good', group: 'ready' }]);
  expect(problems).toEqual([{ file: 'agents/tasks/bad.json', message: expect.stringContaining('agents revise bad') }]);
  expect(await refused(p, 'merge', 'bad')).toContain('agents revise bad');
  expect(await prune(p)).toEqual([]);

  await p.ok('revise', 'bad', '--wait');
  await p.ok('merge', 'bad');
  expect(filesOn(p, 'main')).toEqual(['README.md', 'later', 'x']);
});

/** Leaves the tasks as the first release did, which recorded only their start and held nothing. */
function asReleased(p, ...ids) {
  for (const id of ids) edit(p, id, { baseCommit: undefined, follows: undefined });
  for (const ref of holds(p)) p.git('update-ref', '-d', ref);
}

describe('two projects in one repository, with the same task id', () => {
  async function twoProjects() {
    const p = createRepository();
    p.commit({ 'one/agents/config.toml': 'parallel = 1', 'two/agents/config.toml': 'parallel = 1' });
    const top = p.path;
    const enter = (name) => Object.assign(p, { path: `${top}/${name}` });
    await complete(enter('one'), { t: 'touch first' });
    return { p, enter };
  }

  test.each([false, true])('have a branch each (the first from an earlier release: %s)', async (isOld) => {
    const { p, enter } = await twoProjects();
    if (isOld) asReleased(p, 't');
    await complete(enter('two'), { t: 'touch second' });
    const { branch } = p.task('t');
    expect(branch).toMatch(/^agents\/t\+\w{8}$/);
    expect((await p.ok('diff', branch, '--stat')).stdout).toMatch(/^ two\/second .*\n 1 file/);
    await p.ok('discard', 't');
    await enter('one').ok('merge', 't');
    expect([p.exists('first'), p.exists('../two/second')]).toEqual([true, false]);
  });

  test('do not delete a branch that they have come to share', async () => {
    const { p, enter } = await twoProjects();
    asReleased(p, 't');
    p.write('../two/agents/tasks/t.json', p.read('agents/tasks/t.json'));
    await p.ok('prune');
    await enter('two').ok('discard', 't');
    expect(filesOn(enter(''), 'agents/t')).toContain('one/first');
  });
});

test("a branch of the user's own with a task's name is left alone", async () => {
  const p = createRepository();
  p.git('branch', 'agents/t');
  await complete(p, { t: 'touch x' });
  await p.ok('discard', 't');
  expect(p.git('rev-parse', 'agents/t')).toBe(p.git('rev-parse', 'main'));
});

describe('a child that an earlier release began', () => {
  async function released() {
    const p = createRepository();
    await complete(p, { parent: 'echo 1 > x', child: { script: 'touch y', after: ['parent'] } });
    p.commit({ later: '' });
    asReleased(p, 'parent', 'child');
    return p;
  }

  test.each(['unmerged', 'merged', 'squashed'])('lands with a parent that is %s', async (state) => {
    const p = await released();
    if (state === 'merged') await p.ok('merge', 'parent');
    if (state === 'squashed') squash(p, 'agents/parent');
    if (state !== 'unmerged') p.commit({ x: 'mine\n' });
    await p.ok('merge', 'child');
    expect([p.read('x'), p.exists('y')]).toEqual([state === 'unmerged' ? '1\n' : 'mine\n', true]);
  });

  test.each([
    ['revised', ['revise', 'parent', 'rename it', '--wait'], ['y', 'z']],
    ['discarded', ['discard', 'parent'], ['y']],
  ])('is stale when its parent is %s', async (_name, command, files) => {
    const p = await released();
    rewrite(p, 'parent', 'mv x z');
    await p.ok(...command);
    collectGarbage(p);
    expect((await reported(p)).child.why).toContain('stale');
    await p.ok('revise', 'child', '--wait');
    await p.ok('merge', 'child');
    expect(filesOn(p, 'main')).toEqual(['README.md', 'later', ...files]);
  });
});
