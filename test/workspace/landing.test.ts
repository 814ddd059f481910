import { expect, test } from 'vitest';
import { complete, createRepository, refused, reported, subjects } from '../support/branches.ts';
import { until } from '../support/project.ts';
import { withSlowFiles } from '../support/slow-git.ts';

const WORK = `echo new > a; echo new > b; mkdir c; echo new > c/added; rm d; rm e; mkdir e; echo new > e/f
echo new > m.slow; echo new > z`;

/** Holds a merge when git has written the files before m.slow. The user has changes of their own beside it. */
async function halfMerged({ daemon = false } = {}) {
  const p = createRepository();
  const holdNextCheckout = withSlowFiles(p);
  p.commit(Object.fromEntries(['a', 'b', 'd', 'e', 'm.slow', 'z'].map((file) => [file, 'old\n'])));
  await complete(p, { t: WORK });
  await expect.poll(() => p.processes()).toEqual([]);
  if (daemon) await p.ok('run');
  p.write('README.md', 'my own edit\n');
  p.write('staged', '');
  p.git('add', 'staged');
  holdNextCheckout();
  const merge = p.agents('merge', 't', { detached: true });
  await p.marked('filter');
  expect(p.read('a')).toBe('new\n');
  return { p, merge };
}

const MINE = ' M README.md\nA  staged';

function expectMerged(p) {
  expect([p.git('status', '--porcelain'), p.read('z'), subjects(p, 'HEAD~2..')]).toEqual([
    MINE,
    'new\n',
    ['do t', 'Change files'],
  ]);
  expect(p.task('t').merged.commit).toBe(p.git('rev-parse', 'HEAD'));
}

/** As a power cut would. None of them may see another die, so all are frozen first. */
async function killEverything(p) {
  for (const signal of ['SIGSTOP', 'SIGKILL'])
    for (const pid of p.processes())
      try {
        process.kill(pid, signal);
      } catch {}
  await until(() => p.processes().length === 0);
}

test.each(['SIGINT', 'SIGKILL'])('a merge finishes by itself when its command gets %s', async (signal) => {
  const { p, merge } = await halfMerged();
  process.kill(-merge.pid, signal);
  await merge;
  // Looking does not wait for it.
  await p.ok('status');
  p.release('filter');
  await until(() => p.processes().length === 0);
  expect(p.git('status', '--porcelain')).toBe(MINE);
  expect((await reported(p)).t.why).toBe('merged');
  expectMerged(p);
});

test('when the daemon is killed during a merge, the command sees it through', async () => {
  const { p, merge } = await halfMerged({ daemon: true });
  await p.killDaemon();
  p.release('filter');
  expect((await merge).exitCode).toBe(0);
  expectMerged(p);
});

test('when git dies too, the next command puts the checkout back, and the merge can be made again', async () => {
  const { p } = await halfMerged();
  await killEverything(p);
  p.write('b', 'ne');
  expect((await reported(p)).t.group).toBe('ready');
  expect([p.git('status', '--porcelain'), p.exists('c')]).toEqual([MINE, false]);
  await p.ok('merge', 't');
  expectMerged(p);
});

test('what the user has written since in a half-merged file is kept', async () => {
  const { p } = await halfMerged();
  await killEverything(p);
  p.write('a', 'new\nand mine\n');
  p.write('c/mine', '');
  expect(await refused(p, 'merge', 't')).toContain('in the way: a. Nothing');
  expect(p.git('status', '--porcelain', '-uall')).toBe(' M README.md\n M a\nA  staged\n?? c/mine');
  expect(p.read('a')).toBe('new\nand mine\n');
});

test('a merge that git itself gives up half way is undone at once', async () => {
  const p = createRepository();
  withSlowFiles(p);
  await complete(p, { t: 'echo new > README.md; echo new > m.slow' });
  p.git('config', 'filter.slow.required', 'true');
  p.program('slow-filter', 'exit 1');
  expect(await refused(p, 'merge', 't')).toMatch(/could not update your checkout: .*slow.*Nothing was changed/);
  expect([p.git('status', '--porcelain'), p.task('t').merged]).toEqual(['', undefined]);
});
