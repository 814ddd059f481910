import fs from 'node:fs';
import { expect, test } from 'vitest';
import { attempt, complete, edit, filesOn, plan, prune, reported } from '../support/branches.ts';
import { isRunning } from '../support/project.ts';
import { codes, createSuite, trials, writes } from '../support/suite.ts';

const leftOver = (p) =>
  fs
    .readdirSync(`${p.home}/.local/state/nightq/worktrees`, { recursive: true })
    .filter((name) => name.endsWith('.trial'));

test('a trial is a clean git checkout of the commit, outside the project, with the copies and what setup makes', async () => {
  const verify =
    'pwd; git rev-parse HEAD; git describe --tags --abbrev=0; git status --short; ls; git log --format=%s -1 main';
  const p = createSuite({
    settings: { verify, setup: 'touch made', copy: ['local'] },
    files: { '.gitignore': 'made\nlocal\nignored\n' },
  });
  p.git('tag', 'v1');
  for (const name of ['local', 'mine', 'ignored']) p.write(name, '');
  await complete(p, { t: 'touch work ignored' });
  const [folder, ...lines] = p.read('agents/logs/t.3.log').trimEnd().split('\n');
  expect(folder.startsWith(`${p.home}/.local/state/nightq/worktrees/`)).toBe(true);
  expect(lines).toEqual([
    p.task('t').head,
    'v1',
    'README.md',
    'local',
    'made',
    'run.sh',
    'src',
    'test',
    'work',
    'Change files',
  ]);
  expect(leftOver(p)).toEqual([]);
});

test('work that needs a file that its agent left ignored does not pass, except in the checkout itself', async () => {
  const p = createSuite({ settings: { repairs: 0 }, files: { '.gitignore': 'secret.sh\n' } });
  const script = 'touch secret.sh; echo ". ./secret.sh" >> src/calc.sh';
  await attempt(p, { t: script });
  expect(trials(p, 't')).toEqual(['work error', 'base ok']);
  await complete(p, { here: { script, here: true } });
  expect([p.story('here'), trials(p, 'here')]).toEqual([['a ok', 'verify ok'], []]);
});

test("a copied file, a link and a variable that name the user's checkout lead to the trial's", async () => {
  const verify = '[ "$(cat "$(cat env/path)/value" env/link "$SOURCE/value")" = newnewnew ]';
  const p = createSuite({
    settings: { verify, copy: ['env'], repairs: 0 },
    files: { '.gitignore': 'env\n', value: 'old' },
  });
  p.env.SOURCE = p.path;
  p.write('env/path', p.path);
  fs.symlinkSync(p.file('value'), p.file('env/link'));
  await complete(p, { t: 'printf new > value' });
  expect(p.read('env/path')).toBe(p.path);

  p.write('env/index.db', `\0${p.path}/value`);
  await attempt(p, { stuck: 'printf new > value' });
  expect(p.task('stuck').error).toContain('env/index.db, from the copy setting, names your checkout');
});

test('a failure beside another trial is run again alone, before any agent is told', async () => {
  const p = createSuite({ settings: { verify: 'suite' } });
  // The first two run together, and the one that comes second finds the resource taken.
  p.program(
    'suite',
    'if mkdir "$TEST_ROOT/port"; then pause clashed; rm -r "$TEST_ROOT/port"; else touch "$TEST_ROOT/signals/clashed.go"; exit 1; fi',
  );
  await complete(p, { one: 'touch one', two: 'touch two' });
  expect(p.marks('agent').sort()).toEqual(['one', 'two']);
  expect([trials(p, 'one'), trials(p, 'two')].sort()).toEqual([['work error', 'work ok'], ['work ok']]);
  expect(
    Object.values(await reported(p))
      .map((row) => [row.group, ...codes(row)])
      .sort(),
  ).toEqual([['ready'], ['ready', 'flaky']]);
});

test('a tree that fails and then passes unchanged is flaky', async () => {
  const p = createSuite({ settings: { verify: '[ ! -e x ] || ! mkdir "$TEST_ROOT/once"' } });
  await complete(p, { t: 'touch x' });
  expect((await reported(p)).t.flags).toEqual(['verify both failed and passed on the same code']);
});

test('a task that an earlier release left at its verify has its base tried as any other', async () => {
  const p = createSuite({ settings: { verify: '[ ! -e x ]', repairs: 0 } });
  await complete(p, { t: { script: 'touch x', verify: '' } });
  edit(p, 't', { status: 'pending', step: 'verify', verify: undefined, baseCommit: undefined, inspection: undefined });
  await p.agents('wait', 't');
  expect(trials(p, 't')).toEqual(['work error', 'base ok']);
});

test('a pass is kept by tree, command and settings', async () => {
  const p = createSuite({ settings: { verify: 'suite', copy: ['.env'] } });
  p.program('suite', 'mark suite');
  const ran = async (id, fields) => {
    await complete(p, { [id]: { script: 'touch x', ...fields } });
    return p.marks('suite').includes(id);
  };
  expect([await ran('first'), await ran('same'), await ran('command', { verify: 'suite again' })]).toEqual([
    true,
    false,
    true,
  ]);
  p.write('.env', 'A=1');
  expect(await ran('copy')).toBe(true);
  expect((await reported(p)).same.verify).toBe('passed');
});

test('setup is restored while its inputs are the same, as it was before any verify, and for this checkout', async () => {
  const verify = '[ "$(cat made/place)" = "$PWD" ] && [ ! -e made/touched ] && touch made/touched';
  const p = createSuite({
    settings: { verify, setup: 'make-it', setup_inputs: ['deps'], repairs: 0 },
    files: { deps: '1' },
  });
  p.program('make-it', 'case $PWD in *.trial/*) mark setup;; esac; mkdir made; pwd > made/place');
  for (const [id, script] of Object.entries({ first: 'touch a', same: 'touch b', other: 'echo 2 > deps' }))
    await complete(p, { [id]: script });
  expect(p.marks('setup')).toEqual(['first', 'other']);
  await prune(p, '30d');
  await complete(p, { pruned: 'touch c' });
  expect(p.marks('setup')).toContain('pruned');
});

test('install runs when a manifest changes, and only its lock file is committed', async () => {
  const settings = {
    setup: '[ "$(cat requirements.txt)" = "$(cat deps.lock)" ]',
    install: '! grep unknown requirements.txt && cp requirements.txt deps.lock && touch junk',
  };
  const p = createSuite({ settings, files: { 'requirements.txt': 'a\n', 'deps.lock': 'a\n' } });
  await complete(p, {
    plain: 'touch x',
    adds: 'if grep -q "cannot be installed"; then echo b; else echo unknown; fi > requirements.txt',
  });
  expect(p.story('plain')).toEqual(['setup ok', 'a ok', 'verify ok']);
  expect(p.story('adds').slice(-3)).toEqual(['a ok', 'install ok', 'verify ok']);
  expect(p.git('show', 'agents/adds:deps.lock')).toBe('b');
  expect(filesOn(p, 'agents/adds')).not.toContain('junk');
  expect((await reported(p)).adds).toMatchObject({ group: 'ready', flags: ['dependencies: added b, removed a'] });
});

test('what setup and verify leave running is stopped, and the report says what to do', async () => {
  const p = createSuite({ settings: { setup: 'service', verify: 'service' } });
  p.program('service', 'sleep 600 & mark pids $!');
  await complete(p, { t: 'touch x' });
  expect(p.marks('pids').map(isRunning)).toEqual([false, false, false]);
  expect((await reported(p)).t.warnings).toMatchObject([
    { code: 'service-stopped', message: expect.stringMatching(/setup left sleep running.*verify = "/) },
    { code: 'left-running' },
  ]);
});

test.each([
  ['for ever', 'yes'],
  ['and then passes', 'yes | head -c 200000000'],
])('a verify that floods its log %s is stopped, and the work is kept', async (_, flood) => {
  const p = createSuite({ settings: { verify: `[ ! -e x ] || ${flood}`, repairs: 0 } });
  await attempt(p, { t: 'touch x' });
  expect(p.task('t').error).toContain('its output passed the limit of 64 MB');
  expect(fs.statSync(p.file('agents/logs/t.2.log')).size).toBeLessThan(2_000_000);
  expect(filesOn(p, 'agents/t')).toContain('x');
});

test('prune clears a checkout that was left behind, and not one that is in use', async () => {
  const p = createSuite({ settings: { verify: '[ ! -e x ] || suite' } });
  p.program('suite', 'mark suite "$PWD"; pause go; [ -e x ]');
  plan(p, { t: writes({ x: '' }) });
  const waiting = p.ok('wait', 't');
  const [folder] = await p.marked('suite');
  p.write(`${folder}/../../0123abcd.trial/project/file`, '');
  await prune(p);
  expect(leftOver(p)).toHaveLength(1);
  p.release('go');
  await waiting;
  expect(leftOver(p)).toEqual([]);
});
