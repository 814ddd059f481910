import { expect, test } from 'vitest';
import { appends, asides, batchOf, CALLER, createNight, KEEP_BOTH, night, RENAME } from '../support/batch.ts';
import { complete, reported, rewrite } from '../support/branches.ts';
import { ADD, expects, says, writes } from '../support/suite.ts';

const PAIR = { one: appends('one', 1), two: appends('two', 2) };
const BOTH = `${ADD}one() { echo 1; }\ntwo() { echo 2; }\n`;

test('an agent resolves a conflict, knowing both tasks, and what it changed is shown', async () => {
  const p = createNight();
  const telling = (id, value) => ({
    script: writes(appends(id, value)) + says(`I made ${id}.`),
    prompt: `please add ${id}`,
  });
  await night(p, { ...asides('aside'), one: telling('one', 1), two: telling('two', 2) });
  const { tasks, resolved } = await batchOf(p);
  expect([tasks, resolved]).toMatchObject([
    ['aside', 'one', 'two'],
    [{ taskId: 'two', with: ['one'], files: ['src/calc.sh'], by: ['a'] }],
  ]);
  const [{ step }] = resolved;
  expect(p.briefing(step, 1)).toMatch(/please add one.*I made one\..*please add two.*I made two\./s);
  expect((await p.ok('report')).stdout.replace(/\s+/g, ' ')).toContain(`agents diff ${step}`);
  expect((await p.ok('diff', step)).stdout).toMatch(/^-<{7} .*^ two\(\)/ms);
  expect(p.git('branch', '--list', 'agents/*').split('\n')).toHaveLength(4);

  await p.ok('merge', '--ready');
  expect([p.read('src/calc.sh'), p.git('show', 'agents/two:src/calc.sh')]).toEqual([BOTH, `${ADD}two() { echo 2; }`]);
  expect(p.git('log', '-1', '--format=%b')).toContain('Its conflict with one in src/calc.sh was resolved by a.');
});

test('a resolution is used again when the base or the other tasks change, but never without its other side', async () => {
  const p = createNight({ files: { 'src/calc.sh': `# top\n\n\n\n${ADD}` } });
  const adding = (id, value) => ({ script: `echo '${id}() { echo ${value}; }' >> src/calc.sh` });
  await night(p, { ...asides('aside'), one: adding('one', 1), two: adding('two', 2) });
  p.commit({ 'src/calc.sh': `# mine\n\n\n\n${ADD}` });
  await p.ok('merge', '--ready', '--except', 'aside');
  expect([p.read('src/calc.sh'), p.marks('resolver').length]).toEqual([`# mine\n\n\n\n${BOTH}`, 1]);
  await p.ok('merge', '--undo');
  await p.ok('merge', '--ready', '--except', 'one');
  expect(p.read('src/calc.sh')).toBe(`# mine\n\n\n\n${ADD}two() { echo 2; }\n`);
});

test('each conflict has repairs of its own, so five tasks that meet in one file all land', async () => {
  const p = createNight();
  const ids = ['one', 'two', 'three', 'four', 'five'];
  await night(p, Object.fromEntries(ids.map((id, n) => [id, appends(id, n)])));
  expect([(await batchOf(p)).tasks, p.marks('resolver').length]).toEqual([ids, 4]);
});

test.each([
  ['\n', 'CHANGELOG.md'],
  ['\r\n', 'docs/History.rst'],
])('five entries for a changelog land together, with no agent (%j in %s)', async (end, file) => {
  const text = (...lines) => ['# Changes', '', ...lines, '## 1.0', '', '- café', ''].join(end);
  const p = createNight({ files: { [file]: text() } });
  const ids = ['one', 'two', 'three', 'four', 'five'];
  await night(p, Object.fromEntries(ids.map((id) => [id, { [file]: text('## Unreleased', '', `- ${id}`, '') }])));
  await p.ok('merge', '--ready');
  expect([p.read(file), p.marks('resolver')]).toEqual([
    text('## Unreleased', '', ...ids.map((id) => `- ${id}`), ''),
    [],
  ]);
  expect(Object.values(await reported(p)).filter(({ group }) => group !== 'done')).toEqual([]);
});

test('two edits to one line of a changelog are a conflict like any other', async () => {
  const p = createNight({ files: { 'CHANGELOG.md': '- old\n' } });
  await night(p, { one: { 'CHANGELOG.md': '- one\n' }, two: { 'CHANGELOG.md': '- two\n' } });
  expect(p.marks('resolver')).toHaveLength(1);
});

const LOCKING = { settings: { install: 'ls deps > deps.lock' }, files: { 'deps/a': '', 'deps.lock': 'a\n' } };
const needs = (name, more) => ({ [`deps/${name}`]: '', 'deps.lock': `a\n${name}\n`, ...more });

test('install settles a lock file, and an agent gets only the other files', async () => {
  const p = createNight(LOCKING);
  await night(p, { x: needs('x'), y: needs('y', appends('one', 1)), z: needs('z', appends('two', 2)) });
  const { resolved } = await batchOf(p);
  expect(resolved.map(({ by }) => by)).toEqual([['install'], ['a', 'install']]);
  expect(p.briefing(resolved[1].step, 1)).toContain('they conflict in src/calc.sh.');
  await p.ok('merge', '--ready');
  expect([p.read('deps.lock'), p.read('src/calc.sh'), p.marks('resolver').length]).toEqual(['a\nx\ny\nz\n', BOTH, 1]);
});

test.each([
  ['there is no install', { files: LOCKING.files }, { x: needs('x'), y: needs('y') }, /`install` in the settings/],
  [
    'install would drop a side',
    { ...LOCKING, settings: { install: 'true' } },
    { x: { 'deps.lock': 'x\n' }, y: { 'deps.lock': 'y\n' } },
    /only the lock file/,
  ],
])('a lock file is never put to a model, even when %s', async (_, options, tasks, why) => {
  const p = createNight(options);
  await night(p, tasks);
  expect([(await batchOf(p)).leftOut, p.marks('resolver')]).toEqual([
    [{ taskId: 'y', with: ['x'], why: expect.stringMatching(why) }],
    [],
  ]);
});

const CASE = (id) => `${expects('add 2 2', 4)}[ "$(add 0 ${id})" = ${id} ] || exit 1\n`;
const IN_TESTS = { one: { 'test/add.sh': CASE(1) }, two: { 'test/add.sh': CASE(2) } };

test.each([
  ['leaves the markers', PAIR, 'true', /markers in src\/calc.sh/],
  [
    'touches another file',
    PAIR,
    `${KEEP_BOTH}; echo 'exit 0' > run.sh`,
    /only the files in conflict, and it changed run.sh/,
  ],
  ["deletes a task's test file", PAIR, `${KEEP_BOTH}; rm test/two.sh`, /changed test\/two.sh/],
  ['takes one side', PAIR, writes({ 'src/calc.sh': appends('one', 1)['src/calc.sh'] }), /keeps only one side/],
  ['drops a test', IN_TESTS, writes({ 'test/add.sh': CASE(2) }), /keep both tasks' tests.*add 0 1/],
  [
    'comments a test out',
    IN_TESTS,
    `${KEEP_BOTH}; sed '$s/^/# /' test/add.sh > .new; mv .new test/add.sh`,
    /neither task wrote/,
  ],
  ['says that it could not', PAIR, KEEP_BOTH + says('LEFT: they contradict each other'), /they contradict/],
  ['crashes', PAIR, 'exit 3', /could not be resolved/],
  ['keeps the side that git left', { one: { data: null }, two: { data: 'new\n' } }, 'true', /only one side/],
  [
    'breaks the code',
    PAIR,
    writes({ 'src/calc.sh': `${BOTH}two() { echo 3; }\n` }),
    /verify fails with it and one as their conflict was resolved.*agents diff batch_/,
  ],
])(
  'a resolution that %s does not land, and is not asked for more often than repairs allows',
  async (_, tasks, resolver, why) => {
    const p = createNight({ files: { data: 'old\n' } });
    rewrite(p, 'resolver', resolver);
    await night(p, tasks);
    await night(p, asides('later'));
    expect(await batchOf(p)).toMatchObject({
      state: 'passed',
      tasks: ['one', 'later'],
      leftOut: [{ taskId: 'two', with: ['one'] }],
    });
    expect((await reported(p)).two).toMatchObject({
      status: 'complete',
      group: 'attention',
      why: expect.stringMatching(why),
    });
    expect(p.marks('resolver').length).toBeLessThanOrEqual(2);
  },
);

test('a refused resolution is told why, and may put it right', async () => {
  const p = createNight();
  rewrite(p, 'resolver', `${KEEP_BOTH}; if grep -q 'it changed stray'; then rm stray; else touch stray; fi`);
  await night(p, PAIR);
  expect((await batchOf(p)).tasks).toEqual(['one', 'two']);
});

test('naming a task has its conflict resolved again, if the first resolution failed verify', async () => {
  const p = createNight();
  rewrite(p, 'resolver', writes({ 'src/calc.sh': `${BOTH}two() { echo 3; }\n` }));
  await night(p, PAIR);
  rewrite(p, 'resolver', KEEP_BOTH);
  await p.ok('merge', '--ready', 'two');
  expect(p.read('src/calc.sh')).toBe(BOTH);
});

test('with repairs = 0 no agent is called', async () => {
  const p = createNight({ settings: { repairs: 0 } });
  await night(p, PAIR);
  expect([(await batchOf(p)).tasks, p.marks('resolver')]).toEqual([['one'], []]);
});

test.each([
  ['APPROVED', ['one', 'two']],
  ['REJECTED', ['one']],
])('with review on, a resolution is reviewed: %s', async (verdict, tasks) => {
  const p = createNight({ settings: { review: true } });
  rewrite(p, 'reviewer', `if grep -q '^-<<<<<<<'; then echo 'VERDICT: ${verdict}'; else echo 'VERDICT: APPROVED'; fi`);
  await night(p, PAIR);
  const batch = await batchOf(p);
  expect([batch.tasks, batch.resolved.map(({ reviewer }) => reviewer)]).toEqual([tasks, tasks.slice(1).map(() => 'b')]);
});

test('with no provider free the batch does without the task, and takes it in once one is back', async () => {
  const p = createNight();
  rewrite(p, 'resolver', `if mkdir "$TEST_ROOT/once"; then limit; fi; ${KEEP_BOTH}`);
  await night(p, { ...PAIR, child: { script: 'touch child', after: ['two'] }, ...asides('aside') });
  expect(await batchOf(p)).toMatchObject({
    state: 'passed',
    tasks: ['one', 'aside'],
    leftOut: [
      { taskId: 'two', with: ['one'], why: expect.stringContaining('no provider was free') },
      { taskId: 'child' },
    ],
  });
  expect((await p.json('report')).headline).toContain(
    '2 ready and tested together: agents merge --ready. 2 more ready',
  );
  await p.ok('providers', 'up', 'a');
  await expect.poll(() => batchOf(p)).toMatchObject({ state: 'passed', tasks: ['one', 'two', 'child', 'aside'] });
});

test('a resolution that is still waiting is dropped once the rest has landed', async () => {
  const p = createNight();
  await complete(p, { one: writes(PAIR.one), two: writes(PAIR.two) });
  await p.ok('providers', 'down', 'a');
  await night(p);
  const trials = p.marks('trees').length;
  expect((await p.ok('merge', '--ready')).stdout).toMatch(/Left out two: it conflicts with one .*agents revise two/);
  await p.ok('providers', 'up', 'a');
  await night(p);
  expect([p.marks('resolver'), p.marks('trees').length]).toEqual([[], trials]);
});

test('halving keeps a resolved task with the one that it was resolved against', async () => {
  const p = createNight({ files: { list: 'start\n' } });
  await night(p, {
    rename: RENAME,
    one: { list: 'start\none\n' },
    ...asides('aside'),
    caller: { ...CALLER, list: 'start\ncaller\n' },
  });
  expect(await batchOf(p)).toMatchObject({
    tasks: ['rename', 'one', 'aside'],
    leftOut: [{ taskId: 'caller', with: ['rename', 'one'] }],
  });
});

test("tasks count as merged when the user merges the batch's branch by hand", async () => {
  const p = createNight();
  await night(p, PAIR);
  p.git('merge', '--ff-only', (await batchOf(p)).branch);
  const { tasks, batches } = await p.json('report');
  expect([tasks.map(({ why }) => why), batches]).toEqual([['merged', 'merged'], []]);
});
