import { expect, test } from 'vitest';
import {
  appends,
  asides,
  batchOf,
  CALLER,
  createNight,
  night,
  queue,
  RENAME,
  treeOf,
  VERIFY,
} from '../../support/batch.ts';
import { complete, refused, reported, rewrite, subjects } from '../../support/branches.ts';
import { ADD, says, writes } from '../../support/suite.ts';

const PARTIAL = { script: `touch partial${says('LEFT: the docs')}` };
const added = (p) =>
  subjects(p)
    .filter((subject) => subject.startsWith('do '))
    .reverse();
const groups = async (p) =>
  Object.fromEntries(Object.values(await reported(p)).map(({ taskId, group }) => [taskId, group]));

test.each([true, false])(
  'it lands the tested commits at once, and uncommitted work stays (daemon: %s)',
  async (daemon) => {
    const p = createNight();
    await night(p, asides('one', 'two'));
    if (!daemon) await p.ok('stop');
    const [{ commit }, trials] = [await batchOf(p), p.marks('trees').length];
    p.write('README.md', 'staged\n');
    p.git('add', 'README.md');
    p.write('README.md', 'edited\n');
    const result = await p.json('merge', '--ready');
    expect(result).toMatchObject({ tasks: [{ taskId: 'one' }, { taskId: 'two' }], tested: true, leftOut: [] });
    expect([p.git('rev-parse', 'HEAD'), p.marks('trees').length]).toEqual([commit, trials]);
    expect([p.git('show', ':README.md'), p.read('README.md')]).toEqual(['staged', 'edited\n']);
    expect((await p.json('report')).batches).toEqual([]);
  },
);

test('with no batch it tests first, shows that, opens no queue, and says what to do about the rest', async () => {
  const p = createNight({ settings: { batch: false } });
  await complete(p, { rename: writes(RENAME), two: 'touch two', partial: PARTIAL.script });
  await complete(p, { caller: writes(CALLER) });
  queue(p, asides('queued'));
  const { stdout, stderr } = await p.ok('merge', '--ready');
  expect(stderr).toMatch(/testing 3 tasks on main.*verify passes for 2 tasks on main, without caller/s);
  expect(stdout).toMatch(/Left out caller: .*agents revise caller.*Left out partial: .*agents diff partial/s);
  expect([p.marks('trees').includes(treeOf(p)), p.task('queued').attempts]).toEqual([true, undefined]);
});

test('--except takes several ids, and leaves out their children', async () => {
  const p = createNight();
  await night(p, { ...asides('one', 'two', 'three'), child: { script: 'touch child', after: ['two'] } });
  expect((await p.ok('merge', '--ready', '--except', 'two', 'three')).stdout).toContain(
    'Left out child: it follows two, which you left out',
  );
  expect([added(p), await groups(p)]).toEqual([
    ['do one'],
    { one: 'done', two: 'ready', three: 'ready', child: 'ready' },
  ]);
  expect(await refused(p, 'merge', '--ready', 'child', '--except', 'two')).toContain('a task that you named needs it');
});

test('a named task comes too, is tested with the rest, and is still left out if it fails', async () => {
  const p = createNight();
  await night(p, { rename: RENAME, caller: CALLER, partial: PARTIAL });
  expect(await refused(p, 'merge', '--ready', 'partial', 'caller')).toContain('Left out caller');
  expect([added(p), p.marks('trees').includes(treeOf(p))]).toEqual([['do rename', 'do partial'], true]);
});

test('with no verify it lands what merges cleanly, calls no agent, and says that nothing was tested', async () => {
  const p = createNight({ settings: { verify: '' } });
  await complete(p, { a1: writes(appends('one', 1)), a2: writes(appends('two', 2)), a3: 'touch three' });
  const { stdout } = await p.ok('merge', '--ready');
  expect(stdout).toMatch(/Left out a2: it conflicts with a1 in src\/calc.sh.*agents revise a2.*Nothing was tested/s);
  expect([added(p), p.marks('resolver'), p.daemonPid()]).toEqual([['do a1', 'do a3'], [], undefined]);
});

test.each([
  [
    'a commit on a task',
    (p) => {
      p.git('switch', 'agents/two');
      p.commit({ extra: '' });
      p.git('switch', 'main');
    },
    ['do one', 'do two'],
  ],
  ['a discard', (p) => p.ok('discard', 'two'), ['do one']],
  ['a deleted branch', (p) => p.git('branch', '-D', 'agents/two'), ['do one']],
  ['a task that has finished since', (p) => complete(p, { three: 'touch three' }), ['do one', 'do two', 'do three']],
  ['work left in a worktree', async (p) => p.write(`${(await p.json('open', 'two')).path}/draft`, ''), ['do one']],
])('the tree that lands has passed verify after %s', async (_, change, expected) => {
  const p = createNight();
  await night(p, asides('one', 'two'));
  await p.ok('stop');
  await change(p);
  await p.ok('merge', '--ready');
  expect([added(p), p.marks('trees').includes(treeOf(p))]).toEqual([expected, true]);
});

test('a pass under another verify does not count', async () => {
  const p = createNight();
  await night(p, asides('one', 'two'));
  p.write('agents/config.toml', 'verify = "! ls src/two.sh"\n');
  await p.ok('merge', '--ready');
  expect(added(p)).toEqual(['do one']);
});

test('a trial that ran while verify was being edited speaks for nothing', async () => {
  const p = createNight({ settings: { batch: false } });
  await complete(p, { rename: writes(RENAME) });
  await complete(p, { caller: writes(CALLER) });
  // The first failure of the pair swaps verify for one that always passes, and which swaps it back.
  const settings = '"$TEST_ROOT/project/agents/config.toml"';
  const real = `${VERIFY} || { if mkdir "$TEST_ROOT/once"; then cp "$TEST_ROOT/edited" ${settings}; fi; exit 1; }`;
  const text = (verify) => `verify = ${JSON.stringify(verify)}\n`;
  p.write('../real', text(real));
  p.write('../edited', text(`cp "$TEST_ROOT/real" ${settings}`));
  p.write('agents/config.toml', text(real));
  expect(await refused(p, 'merge', '--ready')).toContain('Nothing was merged');
  expect([p.read('agents/config.toml'), added(p)]).toEqual([text(real), []]);
  await p.ok('merge', '--ready');
  expect(added(p)).toEqual(['do rename']);
});

test('failing on another branch is not held against a task, which is said to be for its own', async () => {
  const p = createNight({ settings: { batch: false } });
  await complete(p, { caller: writes(CALLER), other: 'touch other' });
  p.git('switch', '-c', 'release');
  p.commit(RENAME);
  expect(await refused(p, 'merge', '--ready', 'caller', '--except', 'other')).toContain(
    'Left out other: it is for main',
  );
  p.git('switch', 'main');
  expect(await groups(p)).toEqual({ caller: 'ready', other: 'ready' });
});

test('a task that was left out is tried again by itself once the user has mended the base', async () => {
  const p = createNight();
  await night(p, { rename: RENAME, caller: CALLER });
  await p.ok('merge', '--ready');
  await p.ok('prune', '--merged');
  p.commit({ 'src/calc.sh': ADD + RENAME['src/calc.sh'] });
  await night(p);
  expect(await groups(p)).toEqual({ caller: 'ready' });
});

test('--undo works on a detached HEAD', async () => {
  const p = createNight();
  await complete(p, { one: 'touch one' });
  p.git('switch', '--detach');
  await p.ok('merge', 'one');
  await p.ok('merge', '--undo');
  expect([p.git('rev-parse', 'HEAD'), p.exists('one')]).toEqual([p.git('rev-parse', 'main'), false]);
});

test('a base that moves during the trial is tested again', async () => {
  const hold =
    'if [ -e one ] && [ -e two ]; then echo x >> "$TEST_ROOT/signals/held"; until [ -e "$TEST_ROOT/signals/whole.go" ]; do sleep 0.02; done; fi';
  const p = createNight({ settings: { verify: `${hold}; ${VERIFY}` } });
  await complete(p, { one: 'touch one', two: 'touch two' });
  const merging = p.ok('merge', '--ready');
  await p.marked('held');
  p.commit({ mine: '' });
  p.release('whole');
  await merging;
  expect([p.marks('held').length, p.marks('trees').at(-1), p.exists('mine')]).toEqual([2, treeOf(p), true]);
});

test('uncommitted files that are in the way stop it, and lose nothing', async () => {
  const p = createNight();
  await night(p, asides('one', 'two'));
  p.write('src/two.sh', 'mine\n');
  expect(await refused(p, 'merge', '--ready')).toContain('in the way: src/two.sh');
  expect([added(p), p.read('src/two.sh'), (await batchOf(p)).state]).toEqual([[], 'mine\n', 'passed']);
});

test('accepting makes a task ready until its branch changes, and is refused for what cannot land', async () => {
  const p = createNight({ settings: { repairs: 0 } });
  await complete(p, { partial: PARTIAL.script, child: { script: 'touch child', after: ['partial'] } });
  await p.ok('accept', 'partial');
  expect((await reported(p)).partial).toMatchObject({
    group: 'ready',
    accepted: true,
    warnings: [{ code: 'partial' }],
  });
  expect((await reported(p)).child.group).toBe('ready');
  p.git('switch', 'agents/partial');
  p.commit({ extra: '' });
  p.git('switch', 'main');
  expect((await reported(p)).partial).toMatchObject({ group: 'attention', accepted: false });

  queue(p, { broken: { 'run.sh': 'exit 1\n' } });
  await refused(p, 'wait', 'broken');
  expect(await refused(p, 'accept', 'broken')).toContain('cannot land as it is');
});

test.each([[['merge', '--ready']], [['merge', '--undo']], [['accept', 'one']]])('an agent cannot %j', async (args) => {
  const p = createNight();
  await complete(p, { one: 'touch one' });
  expect(await refused(p, ...args, { env: { AGENTS_TASK_ID: 'one' } })).toContain('Only the user can');
});

test.each([
  [[]],
  [['--except', 'one']],
  [['--undo', 'one']],
  [['--undo', '--ready']],
  [['--ready', 'one', '--except', 'one']],
  [['--ready', '--except', 'typo']],
])('merge %j is wrong usage', async (args) => {
  const p = createNight();
  await complete(p, { one: 'touch one' });
  expect([(await p.agents('merge', ...args)).exitCode, added(p)]).toEqual([2, []]);
});

test('--undo puts back the branch, the tasks and the batch, and keeps uncommitted work', async () => {
  const p = createNight();
  await night(p, asides('one', 'two'));
  const [before, trials] = [p.git('rev-parse', 'HEAD'), p.marks('trees').length];
  await p.ok('merge', '--ready');
  p.write('README.md', 'staged\n');
  p.git('add', 'README.md');
  p.write('README.md', 'edited\n');
  expect((await p.json('merge', '--undo')).map(({ taskId, merged }) => [taskId, merged])).toEqual([
    ['one', undefined],
    ['two', undefined],
  ]);
  expect([p.git('rev-parse', 'main'), p.git('status', '--porcelain'), p.git('show', ':README.md')]).toEqual([
    before,
    'MM README.md',
    'staged',
  ]);
  expect([await groups(p), (await batchOf(p)).state]).toEqual([{ one: 'ready', two: 'ready' }, 'passed']);
  expect(await refused(p, 'merge', '--undo')).toContain('no merge to undo');
  await p.ok('merge', '--ready');
  expect([added(p), p.marks('trees').length]).toEqual([['do one', 'do two'], trials]);
});

test("--undo of a task's second merge leaves its first on record", async () => {
  const p = createNight();
  await complete(p, { one: 'touch one' });
  const [{ merged }] = await p.json('merge', 'one');
  rewrite(p, 'one', 'touch more');
  await p.ok('revise', 'one', 'more', '--wait');
  await p.ok('merge', 'one');
  await p.ok('merge', '--undo');
  expect([p.task('one').merged, p.exists('one'), p.exists('more'), await groups(p)]).toEqual([
    merged,
    true,
    false,
    { one: 'ready' },
  ]);
});

test.each([
  ['the branch has moved', (p) => p.commit({ mine: '' }), /main has moved.*git revert/],
  ['another branch is checked out', (p) => p.git('switch', '-c', 'other'), /Switch to it/],
  ['an edit is in the way', (p) => p.write('src/one.sh', 'mine\n'), /in the way: src\/one.sh/],
  ['the tasks are pruned', (p) => p.ok('prune', '--merged'), /only copy of its work/],
  ['a task is discarded', (p) => p.ok('discard', 'two'), /only copy of its work/],
  [
    'a discarded task has been begun again',
    async (p) => {
      await p.ok('discard', 'two');
      rewrite(p, 'two', 'touch more');
      await p.ok('revise', 'two', 'more', '--wait');
    },
    /only copy of its work|built on that merge/,
  ],
  [
    'a revised task holds the merge',
    async (p) => {
      rewrite(p, 'two', 'touch more');
      await p.ok('revise', 'two', 'more', '--wait');
    },
    /built on that merge/,
  ],
  [
    'part of it is pushed',
    (p) => {
      p.git('init', '--quiet', '--bare', '../remote');
      p.git('remote', 'add', 'origin', '../remote');
      p.git('push', '--quiet', 'origin', 'HEAD^:refs/heads/part');
    },
    /pushed to origin\/part/,
  ],
])('--undo refuses when %s', async (_, change, why) => {
  const p = createNight();
  await night(p, asides('one', 'two'));
  await p.ok('merge', '--ready');
  await change(p);
  const before = [p.git('rev-parse', 'main'), p.git('status', '--porcelain')];
  expect(await refused(p, 'merge', '--undo')).toMatch(why);
  expect([p.git('rev-parse', 'main'), p.git('status', '--porcelain')]).toEqual(before);
});

test('prune --merged clears merged tasks and their batch, and keeps answers and unmerged work', async () => {
  const p = createNight();
  await night(p, {
    ...asides('one', 'two'),
    partial: PARTIAL,
    reader: { script: 'true', agent: 'reviewer-agent', chain: ['a'] },
  });
  await p.ok('merge', '--ready');
  expect(await p.json('prune', '--merged')).toEqual({ removed: ['one', 'two'] });
  expect([p.git('branch', '--list', 'agents/*').trim(), p.task('reader').result]).toEqual(['agents/partial', 'done']);
  expect(p.git('for-each-ref', 'refs/nightq').split('\n')).toHaveLength(1);
});

test('diff takes several ids, and --ready gives patches that apply in order', async () => {
  const p = createNight();
  await night(p, { child: { script: 'echo more >> src/one.sh', after: ['one'] }, ...asides('one'), partial: PARTIAL });
  expect((await p.json('diff', 'partial', 'one')).map(({ taskId }) => taskId)).toEqual(['partial', 'one']);
  p.write('../all.patch', `${(await p.ok('diff', '--ready')).stdout}\n`);
  p.git('apply', '../all.patch');
  expect([p.read('src/one.sh'), p.exists('partial')]).toEqual(['# one\nmore\n', false]);
});
