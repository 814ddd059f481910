// Needs leave to mount, which `npm run test:disk` gets from a mount namespace of its own.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createProject, isRunning, until } from '../support/project.ts';

function onSmallDisk(providers, { git = false } = {}) {
  const p = createProject({ providers });
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=2m', 'tmpfs', p.path]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', p.path]));
  onTestFinished(() => p.leaveNothingRunning());
  if (git) {
    p.git('init', '--quiet', '--initial-branch=main');
    p.commit({ '.gitignore': 'ballast\n' });
  }
  const fill = () => expect(() => p.write('ballast', Buffer.alloc(3_000_000))).toThrow('ENOSPC');
  return { p, fill, free: () => fs.rmSync(p.file('ballast')) };
}

test.each([false, true])(
  'an attempt that ends on a full disk keeps its exit code and its work (git: %s)',
  async (git) => {
    const { p, fill, free } = onSmallDisk({ a: 'echo work > file; echo done; mark ran $$; pause go' }, { git });
    p.queue('t');
    p.queue('next', { after: 't' });
    await p.ok('run');
    const [agent] = await p.marked('ran');
    fill();
    p.release('go');
    await until(() => !isRunning(agent));

    const { problems, tasks } = await p.json('status');
    expect(problems.map(({ message }) => message).join()).toContain('is full');
    expect(tasks.map(({ status }) => status).sort()).toEqual(['pending', 'running']);
    expect(await p.agents('start', 'a', 'x')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('The disk is full'),
    });

    free();
    await p.reaches('next', 'complete');
    expect(p.task('t')).toMatchObject({ result: 'done', attempts: [{ exitCode: 0, outcome: 'ok' }] });
    expect(git ? p.git('show', 'agents/t:file') : p.read('agents/workspace/t/file').trim()).toBe('work');
    expect((await p.json('status')).problems).toEqual([]);
  },
);

test('a task that cannot be launched on a full disk waits, and uses no try', async () => {
  const { p, fill, free } = onSmallDisk({ a: 'mark ran; echo done' });
  await p.ok('providers', 'down', 'a');
  p.queue('t');
  await p.ok('stop');
  const daemon = p.agents('daemon');
  let log = '';
  daemon.stderr.on('data', (data) => {
    log += data;
  });
  await until(() => p.exists('agents/run/daemon.json'));
  fill();
  await p.ok('providers', 'up', 'a');
  await until(() => log.includes('The disk is full'));
  free();
  await p.reaches('t', 'complete');
  expect(p.story('t')).toEqual(['a ok']);
  expect(p.marks('ran')).toEqual(['t']);
});

test('on a full disk, run says so and stop still works', async () => {
  const { p, fill } = onSmallDisk({ a: 'echo done' });
  p.queue('t', { hold: true });
  await p.ok('run');
  fill();
  await p.ok('stop');
  expect(await p.agents('run')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('The disk is full') });
  expect((await p.json('status')).tasks).toMatchObject([{ taskId: 't', status: 'pending' }]);
});

test('a verify that fills the disk of its trial is stopped, its room is given back, and the work is kept', async () => {
  const verify = '[ ! -e x ] || { yes > flood; sleep 600; }';
  const p = createProject({ git: true, providers: { a: 'touch x; echo done' }, settings: { verify, repairs: 0 } });
  const state = `${p.home}/.local/state`;
  fs.mkdirSync(state, { recursive: true });
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=8m', 'tmpfs', state]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', state]));
  p.queue('t');
  await p.agents('wait', 't');
  expect(p.task('t').error).toBe('after 0 repairs, verify fails: it filled the disk, and was stopped');
  expect(p.git('ls-tree', '--name-only', 'agents/t')).toContain('x');
  expect(fs.statfsSync(state).bavail * fs.statfsSync(state).bsize).toBeGreaterThan(7_000_000);
});
