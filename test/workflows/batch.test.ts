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
} from '../support/batch.ts';
import { collectGarbage, complete, filesOn, refused, reported, rewrite, subjects } from '../support/branches.ts';
import { until } from '../support/project.ts';
import { BROKEN, says, writes } from '../support/suite.ts';

test('the night ends with its work merged and tested, on a branch that no list shows', async () => {
  const p = createNight({ settings: { notify: ['sh', '-c', 'cat >> "$TEST_ROOT/signals/events"'] } });
  queue(p, asides('one', 'two', 'three'));
  expect((await p.json('run', '--wait')).map(({ taskId }) => taskId)).toEqual(['one', 'two', 'three']);
  const { branch, commit, ...batch } = await batchOf(p);
  expect(batch).toMatchObject({ base: 'main', state: 'passed', tasks: ['one', 'two', 'three'], leftOut: [] });
  expect([p.git('rev-parse', branch), subjects(p, `main..${branch}`)]).toEqual([
    commit,
    ['do three', 'do two', 'do one'],
  ]);
  expect(p.marks('trees').at(-1)).toBe(treeOf(p, commit));
  expect((await p.json('status')).tasks).toHaveLength(3);
  expect((await p.ok('status', '--all')).all).not.toContain('batch');
  expect((await p.ok('report')).stdout).toMatch(/^3 ready and tested together: agents merge --ready\.\n/);
  await until(() => p.marks('events').some((line) => line.includes('drained')));
  expect(p.marks('events').filter((line) => line.includes('batch_'))).toEqual([]);
});

test.each([
  ['one ready task', {}, asides('one')],
  ['no verify', { verify: '' }, asides('one', 'two')],
  ['batch = false', { batch: false }, asides('one', 'two')],
])('there is no batch with %s', async (_, settings, tasks) => {
  const p = createNight({ settings });
  await night(p, tasks);
  expect((await p.json('report')).batches).toEqual([]);
});

test('it waits for tasks that run, but not for one that waits for a person', async () => {
  const p = createNight();
  queue(p, {
    ...asides('one', 'two'),
    slow: { script: 'pause slow; touch slow' },
    asks: { script: says('QUESTION: which?') },
  });
  await p.ok('run');
  await Promise.all(['one', 'two'].map((id) => p.reaches(id, 'complete')));
  expect((await p.json('report')).batches).toEqual([]);
  p.release('slow');
  await refused(p, 'run', '--wait');
  expect(await batchOf(p)).toMatchObject({ state: 'passed', tasks: ['one', 'two', 'slow'] });
});

test('a commit makes it stale, and it is built again on run, but not for the commit', async () => {
  const p = createNight();
  await night(p, asides('one', 'two'));
  const trials = p.marks('trees').length;
  await night(p);
  expect([(await batchOf(p)).state, p.marks('trees').length]).toEqual(['passed', trials]);
  p.commit({ 'NOTES.md': 'mine\n' });
  // The daemon has made a pass since, if it has answered this.
  await p.ok('prune');
  expect([(await batchOf(p)).state, p.marks('trees').length]).toEqual(['stale', trials]);
  await night(p);
  expect(filesOn(p, (await batchOf(p)).commit)).toContain('NOTES.md');
  await p.ok('discard', 'two');
  expect((await batchOf(p)).state).toBe('stale');
});

test('of a pair that fails together the later is left out with its child, and stays so after the rest has landed', async () => {
  const p = createNight();
  await night(p, {
    rename: RENAME,
    ...asides('aside'),
    caller: CALLER,
    child: { script: 'touch child', after: ['caller'] },
    ...asides('last'),
  });
  expect(await batchOf(p)).toMatchObject({
    state: 'passed',
    tasks: ['rename', 'aside', 'last'],
    leftOut: [
      { taskId: 'caller', with: ['rename'], why: expect.stringContaining('add 3 3 is 6') },
      { taskId: 'child', with: ['caller'] },
    ],
  });
  const groups = async () => Object.values(await reported(p)).map(({ group }) => group);
  expect(await groups()).toEqual(['ready', 'ready', 'attention', 'attention', 'ready']);
  const [log] = (await reported(p)).caller.why.match(/(?<=agents logs )[\w.-]+/);
  expect((await p.ok('logs', log)).all).toContain('not ok 1');

  expect((await p.ok('merge', '--ready')).stdout).toMatch(
    /Left out caller: verify fails with it and rename together.*agents revise caller/,
  );
  expect(await groups()).toEqual(['done', 'done', 'attention', 'attention', 'done']);
  await p.ok('prune', '--merged');
  expect((await p.ok('merge', '--ready')).stdout).toContain('Nothing is ready');
  await night(p);
  expect((await reported(p)).caller).toMatchObject({ group: 'attention', why: expect.stringContaining('rename') });

  rewrite(p, 'caller', "sed 's/add/sum/g' test/caller.sh > .new; mv .new test/caller.sh");
  await p.ok('revise', 'caller', '--wait');
  expect((await reported(p)).caller.group).toBe('ready');
});

test('a task is ready again once the one that it fails with is discarded, or the base is mended', async () => {
  const p = createNight();
  await night(p, { rename: RENAME, caller: CALLER, ...asides('aside') });
  p.commit({ 'run.sh': 'true\n' });
  await night(p);
  expect(await batchOf(p)).toMatchObject({ tasks: ['rename', 'caller', 'aside'], leftOut: [] });
  expect((await reported(p)).caller.group).toBe('ready');
  p.git('reset', '--hard', 'HEAD^');
  await night(p);
  expect((await reported(p)).caller.group).toBe('attention');
  await p.ok('discard', 'rename');
  expect((await reported(p)).caller.group).toBe('ready');
});

test('when the base itself fails, nobody is blamed and nothing lands', async () => {
  const p = createNight();
  await complete(p, { one: 'touch one', two: 'touch two' });
  const tip = p.commit({ 'src/calc.sh': BROKEN });
  await night(p);
  expect(await batchOf(p)).toMatchObject({
    state: 'failed',
    leftOut: [],
    error: expect.stringContaining('main itself'),
  });
  expect(Object.values(await reported(p)).map(({ group }) => group)).toEqual(['ready', 'ready']);
  expect(await refused(p, 'merge', '--ready')).toMatch(/Nothing was merged: verify fails on main itself.*agents logs/);
  expect(p.git('rev-parse', 'HEAD')).toBe(tip);
});

test('a suite that fails the first two runs of the whole convicts nobody, and is called flaky', async () => {
  const flake =
    'if [ -e src/one.sh ] && [ -e src/two.sh ]; then for n in 1 2; do mkdir "$TEST_ROOT/flake$n" && exit 1; done; fi';
  const p = createNight({ settings: { verify: `${flake}; ${VERIFY}` } });
  await night(p, asides('one', 'two'));
  expect(await batchOf(p)).toMatchObject({ state: 'passed', tasks: ['one', 'two'], flaky: true });
});

test('after --until no agent starts, but finished work is tested, alone and together', async () => {
  const p = createNight();
  const late = (files) => ({ script: `mark began; pause late; ${writes(files)}` });
  queue(p, { one: late(appends('one', 1)), two: late(appends('two', 2)), three: late({ three: '' }) });
  await p.ok('run');
  await p.marked('began', 3);
  await p.ok('run', '--until', new Date(Date.now() - 60_000).toISOString());
  p.release('late');
  await expect.poll(async () => (await p.json('report')).batches[0]?.state).toBe('passed');
  expect([(await batchOf(p)).tasks, p.marks('resolver')]).toEqual([['one', 'three'], []]);
  await night(p);
  expect((await batchOf(p)).tasks).toEqual(['one', 'two', 'three']);
});

test('it survives a kill of the daemon in the middle of a trial, and a garbage collection', async () => {
  const hold =
    'if [ -e src/one.sh ] && [ -e src/two.sh ]; then echo >> "$TEST_ROOT/signals/held" x; until [ -e "$TEST_ROOT/signals/whole.go" ]; do sleep 0.02; done; fi';
  const p = createNight({ settings: { verify: `${hold}; ${VERIFY}` } });
  queue(p, asides('one', 'two'));
  const waiting = p.ok('run', '--wait');
  await p.marked('held');
  expect((await batchOf(p)).state).toBe('building');
  await p.killDaemon();
  collectGarbage(p);
  p.release('whole');
  await waiting;
  expect([(await batchOf(p)).state, p.marks('held').length]).toEqual(['passed', 1]);
});

test('a parent lands before its child, and one whose conflict the child resolved lands inside it', async () => {
  const p = createNight();
  const both = `${appends('one', 1)['src/calc.sh']}two() { echo 2; }\n`;
  await night(p, {
    child: { script: writes({ 'src/calc.sh': both }), after: ['one', 'two'] },
    one: appends('one', 1),
    two: appends('two', 2),
  });
  expect([(await batchOf(p)).tasks, p.marks('resolver')]).toEqual([['one', 'two', 'child'], []]);
  await p.ok('merge', '--ready');
  expect([p.read('src/calc.sh'), subjects(p).slice(0, 2)]).toEqual([both, ['do child', 'do one']]);
  expect(Object.values(await reported(p)).map(({ group }) => group)).toEqual(['done', 'done', 'done']);
});

test("commits that the user makes on the batch's branch are neither landed nor lost", async () => {
  const p = createNight();
  await night(p, asides('one', 'two'));
  const { branch } = await batchOf(p);
  p.git('switch', branch);
  const mine = p.commit({ mine: '' });
  p.git('switch', 'main');
  await night(p, asides('three'));
  await p.ok('merge', '--ready');
  await p.ok('prune', '--merged');
  expect([p.git('branch', '--format=%(objectname)', '--list', 'agents/*'), p.exists('mine')]).toEqual([mine, false]);
});

test('each base has a batch of its own', async () => {
  const p = createNight();
  p.git('branch', 'next');
  const onNext = (id) => ({ script: `touch ${id}`, base: 'next' });
  await night(p, { ...asides('one', 'two'), three: onNext('three'), four: onNext('four') });
  const { batches, headline } = await p.json('report');
  expect(batches.map(({ base, tasks }) => [base, tasks]).sort()).toEqual([
    ['main', ['one', 'two']],
    ['next', ['three', 'four']],
  ]);
  expect(headline).toContain('agents merge --ready, on next.');
  expect((await p.ok('merge', '--ready')).stdout).toContain('Left out three: it is for next');
  expect(p.exists('three')).toBe(false);
});
