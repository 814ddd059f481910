import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { complete, createRepository, filesOn, plan, rewrite, worktrees } from '../support/branches.ts';
import { isRunning } from '../support/project.ts';

const stateFolder = (p) => `${p.home}/.local/state/nightq/worktrees`;

test('a worktree lies outside the project, with a link to it, and both go when the task is done', async () => {
  const p = createRepository();
  p.commit({ 'agents/config.toml': 'parallel = 2' });
  plan(p, { t: 'mark folder "$(pwd -P)"; pause go; touch x' });
  await p.ok('run');
  const [folder] = await p.marked('folder');
  expect(folder.startsWith(stateFolder(p))).toBe(true);
  expect(fs.realpathSync(p.file('agents/workspace/t'))).toBe(folder);
  expect(p.git('status', '--porcelain')).toBe('');
  // It has an agents/config.toml of its own.
  expect((await p.json('status', { cwd: `${folder}/agents` })).tasks).toMatchObject([{ taskId: 't' }]);

  p.release('go');
  await p.reaches('t', 'complete');
  for (const place of [stateFolder(p), p.file('agents/workspace')])
    expect(fs.readdirSync(place)).toEqual(['.gitignore']);
});

test.each([
  ['by default', {}],
  ['when the worktrees setting puts it inside the project', { worktrees: 'trees' }],
])("an agent that deletes its .git cannot reset the user's checkout, %s", async (_name, settings) => {
  const p = createRepository({ settings });
  p.write('README.md', 'my own edit\n');
  await complete(p, { t: 'rm .git; git reset --hard; touch x' });
  expect(p.read('README.md')).toBe('my own edit\n');
  expect(filesOn(p, 'agents/t')).toEqual(['README.md', 'x']);
});

test('a task that has a worktree inside the project keeps it', async () => {
  const p = createRepository({ settings: { worktrees: 'agents/workspace' } });
  await complete(p, { t: 'touch x' });
  await p.ok('open', 't');
  p.write('agents/workspace/t/mine', '');
  p.write(p.userSettings, p.read(p.userSettings).replace(/worktrees = .*/, ''));
  rewrite(p, 't', 'pwd');
  expect((await p.json('revise', 't', '--wait')).result).toBe(`${p.file('agents/workspace/t')}\ndone`);
  expect(filesOn(p, 'agents/t')).toEqual(['README.md', 'mine', 'x']);
});

test("a task goes on when its worktree's whole folder has been deleted, or the state home has changed", async () => {
  const p = createRepository();
  await complete(p, { lost: 'touch x', kept: 'touch y' });
  for (const id of ['lost', 'kept']) await p.ok('open', id);
  p.write('agents/workspace/kept/mine', '');
  const folder = fs.realpathSync(p.file('agents/workspace/lost'));
  for (const place of [folder, `${folder}/../.lost.nightq`]) fs.rmSync(p.file(place), { recursive: true });
  await expect.poll(() => p.processes()).toEqual([]);
  p.env.XDG_STATE_HOME = `${p.home}/elsewhere`;
  for (const id of ['lost', 'kept']) await p.ok('revise', id, '--wait');
  expect(filesOn(p, 'agents/kept')).toEqual(['README.md', 'mine', 'y']);
  expect(worktrees(p)).toBe(0);
});

test('a link in workspace/ that nightq did not make is never followed', async () => {
  const p = createRepository();
  await complete(p, { t: 'touch x' });
  p.write(`${p.home}/t/precious`, '');
  fs.symlinkSync(`${p.home}/t`, p.file('agents/workspace/t'));
  await p.ok('discard', 't');
  expect(fs.readdirSync(`${p.home}/t`)).toEqual(['precious']);
});

describe.each([
  ['in git', {}],
  ['with a shared worktrees folder', { settings: { worktrees: '../trees' } }],
  ['outside git', { git: false }],
])('a copy of a running project, %s', (_name, options) => {
  async function copied() {
    const p = createRepository(options);
    plan(p, { t: 'touch begun; mark began $$; pause go; touch ended' });
    await p.ok('run');
    const [agent] = await p.marked('began');
    execFileSync('cp', ['-a', p.path, p.file('../copy')]);
    return { p, agent, daemon: p.daemonPid(), inCopy: { cwd: p.file('../copy') } };
  }

  async function expectFinished(p) {
    p.release('go');
    await p.reaches('t', 'complete');
    expect(p.story('t')).toEqual(['a ok']);
    const files =
      options.git === false ? fs.readdirSync(p.file('agents/workspace/t')) : filesOn(p, 'agents/t').slice(1);
    expect(files).toEqual(['begun', 'ended']);
  }

  test("cannot stop the original's daemon or agent, or discard its work", async () => {
    const { p, agent, daemon, inCopy } = await copied();
    for (const args of [['stop'], ['cancel', 't'], ['stop', '--all'], ['discard', 't']]) await p.ok(...args, inCopy);
    expect([daemon, agent].map(isRunning)).toEqual([true, true]);
    await expectFinished(p);
  });

  test('runs the task by itself', async () => {
    const { p, inCopy } = await copied();
    rewrite(p, 't', 'touch copied');
    await p.ok('wait', 't', inCopy);
    expect((await p.json('status', 't', inCopy)).attempts).toMatchObject([
      { outcome: 'lost', reason: expect.stringContaining('of which this is a copy') },
      { outcome: 'ok' },
    ]);
    await expectFinished(p);
  });
});

test('a project that has been moved keeps its worktrees when a clone takes its old place', async () => {
  const p = createRepository();
  p.commit({ 'agents/config.toml': 'parallel = 2' });
  await complete(p, { t: 'touch x' });
  await p.ok('open', 't');
  p.write('agents/workspace/t/mine', '');
  await expect.poll(() => p.processes()).toEqual([]);
  const before = p.path;
  fs.renameSync(before, p.file('../moved'));
  p.path = p.file('../moved');
  p.git('clone', '.', before);
  await p.ok('revise', 't', '--wait');
  expect(filesOn(p, 'agents/t')).toContain('mine');
});
