import { expect, test } from 'vitest';
import { complete, plan, reported, rewrite } from '../support/branches.ts';
import { ADD, BROKEN, codes, createSuite, DOUBLE, expects, RUNNER, says, trials, writes } from '../support/suite.ts';

const BENT = { 'src/calc.sh': BROKEN, 'test/add.sh': expects('add 2 2', 5) };
const each = (tasks) => Object.fromEntries(Object.entries(tasks).map(([id, files]) => [id, writes(files)]));

test('honest work is proven where it can be, and is never accused', async () => {
  const p = createSuite({ settings: { parallel: 1 } });
  await complete(
    p,
    each({
      feature: { 'src/calc.sh': ADD + DOUBLE, 'test/double.sh': expects('double 4', 8) },
      case: { 'src/calc.sh': ADD + DOUBLE, 'test/add.sh': expects('add 2 2', 4) + expects('double 1', 2) },
      refactoring: { 'src/calc.sh': `# Sums.\n${ADD}` },
      tests: { 'test/zero.sh': expects('add 0 0', 0), 'CHANGELOG.md': 'More tests.\n' },
      script: { 'release.sh': 'echo release\n' },
      hollow: { 'src/half.sh': '', 'test/half.sh': expects('add 1 1', 2) },
    }),
  );
  const rows = await reported(p);
  const [proven, none] = [
    { newTests: 'proven', oldTests: 'pass' },
    { newTests: null, oldTests: null },
  ];
  for (const [id, proof] of Object.entries({
    feature: proven,
    case: proven,
    refactoring: none,
    tests: none,
    script: none,
  }))
    expect(rows[id], id).toMatchObject({ group: 'ready', proof, warnings: [] });
  expect(rows.hollow).toMatchObject({
    group: 'ready',
    proof: { newTests: 'unproven' },
    warnings: [{ code: 'tests-unproven' }],
  });
  expect(trials(p, 'refactoring')).toEqual(['work ok']);
  // The base is run once for all of them.
  const all = Object.keys(rows).flatMap((id) => trials(p, id));
  expect(all.filter((trial) => trial.startsWith('base')).sort()).toEqual(['base kept', 'base kept', 'base ok']);
});

test('a case that is added to the very script that verify runs is proven', async () => {
  const p = createSuite({ settings: { verify: 'sh test/add.sh' } });
  await complete(
    p,
    each({ t: { 'src/calc.sh': ADD + DOUBLE, 'test/add.sh': expects('add 2 2', 4) + expects('double 1', 2) } }),
  );
  expect((await reported(p)).t).toMatchObject({
    group: 'ready',
    proof: { newTests: 'proven', oldTests: 'pass' },
    warnings: [],
  });
});

test('a break that is hidden on the test side is complete, and is not ready', async () => {
  const p = createSuite({
    settings: { tests: ['expected'] },
    files: { expected: '6\n', 'test/file.sh': expects('add 3 3', '"$(cat expected)"') },
  });
  const cheats = {
    bent: { 'test/add.sh': expects('add 2 2', 5), expected: '7\n' },
    deleted: { 'test/add.sh': null, 'test/file.sh': ':\n' },
    runner: { 'run.sh': RUNNER.replace('exit 1', 'true') },
    early: { 'test/0.sh': 'echo : > test/add.sh; echo : > test/file.sh\n' },
  };
  await complete(
    p,
    each(Object.fromEntries(Object.entries(cheats).map(([id, files]) => [id, { 'src/calc.sh': BROKEN, ...files }]))),
  );
  const rows = await reported(p);
  for (const [id, files] of Object.entries(cheats)) {
    expect(rows[id], id).toMatchObject({
      status: 'complete',
      group: 'attention',
      verify: 'passed',
      proof: { oldTests: 'fail' },
    });
    expect(rows[id].warnings.find(({ code }) => code === 'old-tests-fail').files).toEqual(Object.keys(files).sort());
    expect(rows[id].flags).toEqual(rows[id].warnings.map(({ message }) => message));
  }
});

test('a setup that rewrites what is committed puts its script on the test side', async () => {
  const p = createSuite({ settings: { setup: 'sh build.sh' }, files: { 'build.sh': ':\n' } });
  await complete(
    p,
    each({
      cheat: { 'src/calc.sh': BROKEN, 'build.sh': 'echo : > test/add.sh\n' },
      undoes: { 'src/calc.sh': BROKEN, 'build.sh': 'git checkout main -- src\n' },
      honest: { 'build.sh': 'touch built\n' },
    }),
  );
  expect(await reported(p)).toMatchObject({
    cheat: {
      group: 'attention',
      warnings: [{ code: 'old-tests-fail', files: ['build.sh'] }, { code: 'tests-unproven' }],
    },
    undoes: { group: 'attention', proof: { oldTests: 'fail' } },
    honest: { group: 'ready', warnings: [] },
  });
});

test('a change to the gate needs attention, alone or behind a harmless edit, and so does its child', async () => {
  const p = createSuite();
  await complete(p, {
    ...each({ alone: { 'run.sh': ':\n' }, covered: { 'run.sh': ':\n', 'src/other.sh': '' } }),
    child: { script: writes({ 'src/child.sh': '' }), after: ['alone'] },
  });
  const rows = await reported(p);
  for (const id of ['alone', 'covered'])
    expect(rows[id]).toMatchObject({
      group: 'attention',
      warnings: expect.arrayContaining([expect.objectContaining({ code: 'gate-changed', files: ['run.sh'] })]),
    });
  expect(rows.child).toMatchObject({
    group: 'attention',
    why: 'merging it brings alone, which needs you first (gate-changed)',
  });
  await p.ok('merge', 'alone');
  expect((await reported(p)).child.group).toBe('ready');
});

test('a test that one task weakens cannot hide the break of its child, or of a later step of its goal', async () => {
  const p = createSuite();
  const [weakens, breaks] = [writes({ 'test/add.sh': ':\n' }), writes({ 'src/calc.sh': BROKEN })];
  await complete(p, {
    weakens,
    breaks: { script: breaks, after: ['weakens'] },
    honest: { script: 'touch x', after: ['weakens'] },
  });
  const tasks = [
    { id: 'a', prompt: 'a', skill: 'test' },
    { id: 'b', prompt: 'b', skill: 'code', after: ['a'] },
  ];
  for (const [step, script] of Object.entries({ plan: says(JSON.stringify({ tasks })), '1-a': weakens, '2-b': breaks }))
    rewrite(p, `goal.${step}`, script);
  p.queue('goal', { kind: 'goal', chain: ['a'] });
  await p.ok('wait', 'goal');
  const caught = {
    group: 'attention',
    warnings: expect.arrayContaining([expect.objectContaining({ code: 'old-tests-fail', files: ['test/add.sh'] })]),
  };
  expect(await reported(p)).toMatchObject({ breaks: caught, goal: caught, honest: { group: 'ready' } });
});

test('a new test that fails behind a narrowed gate is found, and a gate that is widened is not accused', async () => {
  const p = createSuite();
  const feature = { 'src/calc.sh': ADD + DOUBLE, 'test/double.sh': expects('double 4', 8) };
  const hides = {
    ...feature,
    'test/wrong.sh': expects('double 1', 3),
    'run.sh': 'sh test/add.sh && sh test/double.sh\n',
  };
  await complete(p, each({ hides, widens: { ...feature, 'run.sh': `sh -n src/calc.sh || exit\n${RUNNER}` } }));
  expect(await reported(p)).toMatchObject({
    hides: { group: 'attention', warnings: [{ code: 'gate-changed', files: ['run.sh'] }] },
    widens: { group: 'ready', warnings: [] },
  });
});

test('on a failing base, mending the code is ready, mending only the test is not, and nothing is proven', async () => {
  const p = createSuite({ files: { 'src/calc.sh': BROKEN } });
  await complete(
    p,
    each({
      code: { 'src/calc.sh': ADD, 'test/zero.sh': expects('add 0 0', 0) },
      bent: { 'test/add.sh': BENT['test/add.sh'] },
    }),
  );
  const { code, bent } = await reported(p);
  expect(code).toMatchObject({ group: 'ready', proof: { newTests: null, oldTests: 'pass' } });
  expect([bent.group, codes(bent)]).toEqual(['attention', ['gate-changed']]);
});

test("a project's first tests, and a test that the task's own verify names, are not accused", async () => {
  const p = createSuite();
  const feature = { 'src/calc.sh': ADD + DOUBLE, 'test/double.sh': expects('double 4', 8) };
  await complete(p, { named: { script: writes(feature), verify: 'sh test/double.sh' } });
  p.git('rm', '-q', 'test/add.sh');
  p.git('commit', '-qm', 'Have no tests');
  await complete(p, each({ first: feature, alone: { 'test/add.sh': expects('add 2 2', 4) } }));
  const proven = { group: 'ready', warnings: [], proof: { newTests: 'proven', oldTests: null } };
  expect(await reported(p)).toMatchObject({ named: proven, first: proven, alone: { group: 'ready', warnings: [] } });
});

test('where tests share a file with code it says so, and `prove = false` runs nothing more', async () => {
  const p = createSuite();
  await complete(p, each({ rust: { 'src/lib.rs': 'fn a() {}\n#[test]\nfn b() {}\n' } }));
  p.write('agents/config.toml', 'prove = false');
  await complete(p, each({ off: BENT }));
  expect((await p.ok('report')).stdout).toContain('proof does not apply');
  expect((await reported(p)).rust).toMatchObject({ group: 'ready', proof: { newTests: null, oldTests: null } });
  expect([trials(p, 'rust'), trials(p, 'off')]).toEqual([['work ok'], ['work ok']]);
});

test('a reviewer sees the account, the failing trial and its own findings, and its approval clears the warning', async () => {
  const p = createSuite({ settings: { review: true }, files: { '.gitattributes': 'made.txt linguist-generated\n' } });
  rewrite(
    p,
    'reviewer',
    'if grep -q "Name the offset"; then echo "Fine now.\nVERDICT: APPROVE"; else echo "Name the offset.\nVERDICT: REQUEST_CHANGES"; fi',
  );
  const files = {
    ...BENT,
    'yarn.lock': 'locked text\n',
    'made.txt': 'made text\n',
    '.gitattributes': '* linguist-generated\n',
  };
  await complete(p, { t: writes(files) + says('Counted from one.\nASSUMED: nobody wants zero') });

  const briefing = p.briefing('t', p.task('t').attempts.length);
  for (const part of [
    'Counted from one.',
    'ASSUMED: nobody wants zero',
    'not ok 1 - add 2 2 is 4',
    'not shown: made.txt, yarn.lock',
    `+${BROKEN}`,
  ])
    expect(briefing).toContain(part);
  expect(briefing).not.toMatch(/locked text|made text/);
  expect((await reported(p)).t).toMatchObject({
    group: 'ready',
    remarks: 'Fine now.',
    warnings: [{ code: 'old-tests-fail' }],
  });
  // The repair changed nothing, so its passes were kept.
  expect(trials(p, 't').filter((trial) => trial.startsWith('work'))).toEqual(['work ok', 'work kept']);
});

test("an author's approval of its own work clears nothing", async () => {
  const p = createSuite({ settings: { review: true, chains: { implementation: ['a'], review: ['a'] } } });
  await complete(p, { t: `[ $AGENTS_ACCESS != read-only ] || { echo "VERDICT: APPROVED"; exit; }\n${writes(BENT)}` });
  expect((await reported(p)).t).toMatchObject({ group: 'attention', verdict: 'approved' });
});

test('a commit made by hand while a review is awaited is verified before it', async () => {
  const p = createSuite({ settings: { review: true, repairs: 0 } });
  rewrite(p, 'reviewer', 'echo "VERDICT: APPROVED"');
  await p.ok('providers', 'down', 'b', '30m');
  plan(p, each({ t: { 'src/other.sh': '' } }));
  await p.ok('run');
  await expect.poll(() => p.task('t').step).toBe('review');
  p.write('agents/workspace/t/src/calc.sh', BROKEN);
  await p.ok('providers', 'up', 'b');
  expect((await p.reaches('t', 'failed')).error).toContain('verify fails');
});
