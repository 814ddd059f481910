import fs from 'node:fs';
import { expect, test } from 'vitest';
import {
  attempt,
  complete,
  createRepository,
  edit,
  filesOn,
  plan,
  prune,
  refused,
  reported,
  rewrite,
  worktrees,
} from '../../support/branches.ts';

test('discard deletes the branch and the worktree, says how to get them back, and a retry starts afresh', async () => {
  const p = createRepository();
  await complete(p, { t: 'touch x', child: { script: 'touch y', after: ['t'] } });
  await p.ok('open', 't');
  const tip = p.git('rev-parse', 'agents/t');
  const { stderr } = await p.ok('discard', 't');

  expect(stderr).toContain(`git branch <name> ${tip.slice(0, 12)}`);
  expect(stderr).toContain('Task child started from this work');
  expect(p.task('t')).toMatchObject({ status: 'cancelled', discarded: true });
  expect([p.git('branch', '--list', 'agents/t'), worktrees(p)]).toEqual(['', 0]);
  expect(await refused(p, 'diff', 't')).toContain('discarded');

  rewrite(p, 't', 'touch z');
  await p.ok('retry', 't');
  await p.ok('wait', 't');
  expect(filesOn(p, 'agents/t')).toEqual(['README.md', 'z']);
});

test('discard refuses a running task', async () => {
  const p = createRepository();
  plan(p, { t: 'touch x; mark began; pause never' });
  await p.ok('run');
  await p.marked('began');
  expect(await refused(p, 'discard', 't')).toContain('is running');
  await p.ok('cancel', 't');
  expect(filesOn(p, 'agents/t')).toEqual(['README.md', 'x']);
  expect((await reported(p)).t.why).toBe('cancelled; its branch is kept');
});

test('prune removes what is merged in any way, empty or deleted, with its logs and branch', async () => {
  const p = createRepository();
  const ids = ['byGit', 'deleted', 'picked', 'squashed'];
  await complete(p, { ...Object.fromEntries(ids.map((id) => [id, `touch ${id}`])), empty: '' });
  await p.ok('merge', 'squashed');
  p.git('merge', '--no-edit', 'agents/byGit');
  p.git('cherry-pick', 'agents/picked');
  p.git('branch', '-D', 'agents/deleted');

  expect(await prune(p, '1h')).toEqual([]);
  expect(await prune(p)).toEqual([...ids, 'empty'].sort());
  expect(p.git('branch')).toBe('* main');
  expect(fs.readdirSync(p.file('agents/logs')).sort()).toEqual(['.gitignore', 'daemon.log']);
});

test('prune never removes unmerged work, wherever HEAD is', async () => {
  const p = createRepository();
  await attempt(p, { ready: 'touch r', failed: 'touch f; exit 1', undone: 'touch u', edited: '', tried: '' });
  await p.ok('merge', 'undone');
  p.git('reset', '--hard', 'HEAD~');
  await p.ok('open', 'edited');
  p.write('agents/workspace/edited/mine', '');
  p.git('worktree', 'add', '../elsewhere', 'agents/tried');
  p.git('switch', '--detach', 'agents/ready');

  const { stdout, stderr } = await p.ok('prune', '--older-than', '0s');
  expect(stdout).toContain('Removed 0 tasks');
  expect(stderr).toContain('Kept ready: its branch is not merged');
  p.git('switch', 'agents/ready');
  expect((await reported(p)).ready.group).toBe('ready');
});

test('prune keeps the parents of every task that stays', async () => {
  const p = createRepository();
  await complete(p, {
    old: '',
    parent: { script: '', after: ['old'] },
    child: { script: '', after: ['parent'] },
    awaited: '',
    lone: '',
  });
  plan(p, { waiting: { script: '', after: ['awaited'] } });
  for (const id of ['old', 'parent', 'awaited', 'lone']) edit(p, id, { completedAt: '2020-01-01T00:00:00Z' });
  expect(await prune(p, '1d')).toEqual(['lone']);
});

test("outside git, a task's folder is kept until it is discarded", async () => {
  const p = createRepository({ git: false });
  await complete(p, { t: 'touch x' });
  expect(await prune(p)).toEqual([]);
  expect((await reported(p)).t.why).toBe('its files are in agents/workspace/t');
  expect(await refused(p, 'merge', 't')).toContain('not in a git repository');
  await p.ok('discard', 't');
  expect(p.exists('agents/workspace/t')).toBe(false);
  expect(await prune(p)).toEqual(['t']);
});
