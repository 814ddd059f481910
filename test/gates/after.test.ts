import { expect, test } from 'vitest';
import { attempt, complete, createRepository, filesOn, refused, worktrees } from '../support/branches.ts';

const CLASH = { left: 'echo left > README.md', right: 'echo right > README.md' };

test("a task starts from its parents' work and the base's latest, and its diff is its own", async () => {
  const p = createRepository();
  await complete(p, { left: 'touch l', right: 'touch r' });
  p.commit({ later: '' });
  await complete(p, { child: { script: 'echo c > c', after: ['left', 'right'] } });
  expect(filesOn(p, 'agents/child')).toEqual(['README.md', 'c', 'l', 'later', 'r']);
  expect((await p.ok('diff', 'child', '--stat')).stdout).toMatch(/^ c \| 1 \+\n 1 file changed/);
});

test('for a parent that is merged already, it starts from the base', async () => {
  const p = createRepository();
  await complete(p, { squashed: 'echo one > s', byHand: 'echo one > h' });
  await p.ok('merge', 'squashed');
  p.git('merge', '--no-edit', 'agents/byHand');
  const tip = p.commit({ s: 'two\n', h: 'two\n' });
  await complete(p, { child: { script: 'cat s h', after: ['squashed', 'byHand'] } });
  expect(p.task('child')).toMatchObject({ startCommit: tip, result: 'two\ntwo\ndone' });
});

test('a conflict between parents is put to the agent, and work that leaves markers is not finished', async () => {
  const p = createRepository();
  const after = ['left', 'right'];
  await attempt(p, {
    ...CLASH,
    resolves: { script: 'grep -q "^<<<<<<<" README.md && echo both > README.md', after },
    ignores: { script: 'touch other', after },
  });
  expect(p.briefing('resolves', 1)).toMatch(/# Do this first\n\n.*conflict: README\.md/);
  expect(p.task('resolves').status).toBe('complete');
  expect(p.task('ignores').error).toContain('it left conflict markers in README.md');
  expect(await refused(p, 'merge', 'ignores')).toContain('conflict markers in README.md');

  await p.ok('merge', 'resolves');
  expect(p.read('README.md')).toBe('both\n');
});

test('a reader passes on the work that it read, and its conflicts', async () => {
  const p = createRepository();
  await attempt(p, {
    ...CLASH,
    reader: { script: 'cat README.md', agent: 'reviewer-agent', after: ['left', 'right'] },
    writer: { script: 'touch other', after: ['reader'] },
  });
  expect(p.task('reader').result).toMatch(/left[\s\S]*right/);
  expect(p.task('writer').error).toContain('conflict markers in README.md');
  expect(worktrees(p)).toBe(0);
});

test('a setup that the conflict breaks waits until the agent has resolved it', async () => {
  const p = createRepository({ settings: { setup: '! grep "^<<<<<<<" README.md' } });
  await complete(p, { ...CLASH, child: { script: 'echo both > README.md', after: ['left', 'right'], verify: 'true' } });
  expect(p.story('child')).toEqual(['setup error', 'a ok', 'verify ok']);
  expect(p.task('child').attempts.at(-1).trial.setupMs).toBeGreaterThan(0);
});

test("markers from a merge of the agent's own are not finished work either", async () => {
  const p = createRepository();
  await complete(p, { left: CLASH.left });
  const merges = `${CLASH.right}; git commit -qam right; git merge agents/left`;
  await complete(p, { t: `if grep -q "^<<<<<<<" README.md; then echo both > README.md; else ${merges}; fi` });
  expect(p.story('t')).toEqual(['a error', 'a ok']);
  expect(p.git('show', 'agents/t:README.md')).toBe('both');
});
