import { expect, test } from 'vitest';
import { attempt, complete, createRepository, filesOn, plan, refused } from '../support/branches.ts';
import { goalProject } from '../support/goal.ts';

const GATES = 'copy = ["local"]\nsetup = "[ -e local ]"\nverify = "[ ! -e bad ]"\nrepairs = 0\n';
const bad = { script: 'touch bad', base: 'main' };

/** On a branch from before main had these files. */
function onOldBranch(files, p = createRepository()) {
  p.git('branch', 'old');
  p.commit(files);
  p.write('local', '');
  p.git('switch', 'old');
  return p;
}

test("on a branch with no settings file, main's tasks get main's gates, and that branch's tasks none", async () => {
  const p = onOldBranch({ 'agents/config.toml': GATES });
  await attempt(p, { bad, there: 'touch bad' });
  expect([p.story('bad'), p.story('there')]).toEqual([['setup ok', 'a ok', 'verify error', 'verify ok'], ['a ok']]);
});

test("nor do they get another branch's gates, or lose those of their agent's file", async () => {
  const p = onOldBranch({ 'agents/config.toml': 'repairs = 0', 'agents/coder-agent.toml': 'verify = "[ ! -e bad ]"' });
  p.commit({ 'agents/config.toml': 'setup = "false"\nverify = "true"' });
  await attempt(p, { bad });
  expect(p.story('bad')).toEqual(['a ok', 'verify error', 'verify ok']);
});

test('a switch of branch while the agent works does not let it finish unverified', async () => {
  const p = onOldBranch({ 'agents/config.toml': GATES });
  p.git('switch', 'main');
  plan(p, { t: 'mark began; pause switched; touch bad' });
  await p.ok('run');
  await p.marked('began');
  p.git('switch', 'old');
  await p.ok('run');
  p.release('switched');
  expect((await p.reaches('t', 'failed')).error).toContain('verify fails');
});

test('an edit counts at once on the base, and anywhere if the base does not track the file', async () => {
  const p = createRepository();
  p.git('branch', 'old');
  p.commit({ 'agents/config.toml': GATES });
  p.write('agents/config.toml', 'verify = "true"');
  await complete(p, { bad, fromOld: { ...bad, base: 'old' } });
  for (const id of ['bad', 'fromOld']) expect(p.story(id)).toEqual(['a ok', 'verify ok']);
});

test("they never come from a task's own branch, though the user has it checked out", async () => {
  const p = createRepository({ settings: { verify: '[ ! -e bad ]', repairs: 0 } });
  await complete(p, { cheat: `mkdir agents; echo 'verify = "true"' > agents/config.toml` });
  p.git('switch', 'agents/cheat');
  await attempt(p, { bad });
  expect(p.task('bad').error).toContain('verify fails');
});

test("a goal's steps get the gates of the goal's base, and not those on the goal's branch", async () => {
  const p = goalProject({
    a: `echo 'verify = "true"' > agents/config.toml`,
    b: { run: 'touch bad', after: ['a'] },
  });
  onOldBranch({ 'agents/config.toml': GATES }, p);
  p.queue('g', { kind: 'goal', base: 'main' });
  expect(await refused(p, 'wait', 'g')).toContain('g.2-b failed: after 0 repairs, verify fails');
  expect(filesOn(p, 'agents/g')).not.toContain('bad');
});

test("a broken file on the base holds its tasks, and is named with the base's name", async () => {
  const p = onOldBranch({ 'agents/config.toml': 'parallel = 1\nverfy = "true"' });
  expect(await attempt(p, { bad })).toContain("main:agents/config.toml:2: 'verfy' is not a setting here");
  expect(p.task('bad').attempts).toBeUndefined();
});
