import { expect, test } from 'vitest';
import { refused, reported } from '../support/branches.ts';
import { filesOn, goalProject } from '../support/goal.ts';

const STEPS = {
  a: 'touch a temporary',
  b: { run: 'touch b', after: ['a'] },
  c: { run: 'rm temporary', after: ['b'] },
};

async function finishedGoal(steps = STEPS) {
  const p = goalProject(steps);
  p.commit({ draft: '' });
  p.queue('g', { kind: 'goal' });
  await p.ok('wait', 'g');
  return p;
}

test('a goal is not ready while one of its steps has work in the stash', async () => {
  const p = await finishedGoal({ a: 'touch hidden; git stash -qu; touch a' });
  expect((await reported(p)).g).toMatchObject({ group: 'attention', why: expect.stringMatching(/g\.1-a.*stashed/) });
  expect(await refused(p, 'merge', 'g')).toContain('stashed');
  p.git('stash', 'drop');
  await p.ok('merge', 'g');
});

test('on a base that was rewritten, a revised goal and a revised step bring back nothing', async () => {
  const p = await finishedGoal();
  p.git('mv', 'draft', 'final');
  p.git('commit', '--amend', '--no-edit');
  await p.ok('revise', 'g', 'RUN: touch more', '--wait');
  p.write('agents/tasks/g.1-a.json', p.read('agents/tasks/g.1-a.json').replace('touch a temporary', 'touch again'));
  await p.ok('revise', 'g.1-a', 'again', '--wait');
  await p.ok('wait', 'g');
  await p.ok('merge', 'g');
  expect(filesOn(p, 'main')).toEqual(['README.md', 'a', 'again', 'b', 'final', 'more']);
});

test("a goal's conflict with its base is put to the step that revises it, and to no other", async () => {
  const p = await finishedGoal({ a: 'echo theirs > draft' });
  p.commit({ draft: 'mine\n' });
  await p.ok('revise', 'g', 'RUN: echo both > draft', '--wait');
  expect(p.briefing('g.revise1', 1)).toContain('these files conflict: draft');
  expect(p.marks('mended')).toEqual([]);
  await p.ok('merge', 'g');
  expect(p.read('draft')).toBe('both\n');
});

test("a task that follows a goal's step gets all that the step was built on, and lands after the goal", async () => {
  const p = await finishedGoal();
  p.queue('x', { prompt: 'RUN: touch x', after: ['g.2-b'] });
  await p.ok('wait', 'x');
  expect(filesOn(p, 'agents/x')).toEqual(['README.md', 'a', 'b', 'draft', 'temporary', 'x']);
  expect((await reported(p)).x).toMatchObject({ group: 'ready', diff: { files: 1 } });
  await p.ok('merge', 'g');
  await p.ok('merge', 'x');
  expect(filesOn(p, 'main')).toEqual(['README.md', 'a', 'b', 'draft', 'x']);
});
