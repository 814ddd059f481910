// What people do to a pull request while nightq is not looking.

import { expect, test } from 'vitest';
import { complete, numbered, refused, reported, rewrite, setLine } from '../support/branches.ts';
import { TEAM_MEMBER } from '../support/goal.ts';
import { createHosted } from './hosted.ts';
import { did, revise, shown, updateBranch } from './steps.ts';

const STACK = { parent: 'touch parent', child: { script: 'touch child', after: ['parent'] } };

async function opened(tasks, options, host = 'github') {
  const p = await createHosted(host, options);
  await complete(p, tasks);
  await p.ok('pr', '--ready');
  return p;
}

async function review(p, id, script) {
  p.host.requestChanges(p.task(id).onCodeHost.number, { body: 'more' });
  rewrite(p, id, script);
  await p.ok('pr', '--sync');
  await p.ok('wait', id);
  await p.ok('pr', '--sync');
}

test("a child's revision keeps what a teammate pushed to its parent", async () => {
  const p = await opened(STACK);
  updateBranch(p, 'agents/child', p.host.push('agents/parent', { theirs: '' }));
  await review(p, 'child', 'touch more');
  expect(shown(p, 2)).toEqual(['child', 'more']);
});

test('a commit that came in with the base, and that the base has since reverted, does not come back', async () => {
  const p = await opened({ one: 'touch one' }, { files: { text: 'good\n' } });
  updateBranch(p, 'agents/one', p.host.push('main', { text: 'bad\n' }));
  p.host.push('main', { text: 'good\n' });
  p.git('pull', '--quiet');
  await revise(p, 'one', 'touch more');
  await p.ok('pr', 'one');
  expect(shown(p, 1)).toEqual(['more', 'one']);
});

test("a task that is begun again does not take a teammate's work off its pull request", async () => {
  const p = await opened({ one: 'touch one' });
  p.host.push('agents/one', { theirs: '' });
  await review(p, 'one', 'touch more');
  expect((await p.ok('discard', 'one')).all).toContain('Its pull request is still open');
  await p.ok('retry', 'one');
  await p.ok('wait', 'one');
  expect(await refused(p, 'pr', '--sync')).toContain('begun again without their work');
  expect(shown(p, 1)).toEqual(['more', 'one', 'theirs']);
});

test('work that a forced push has dropped is not called merged', async () => {
  const p = await opened({ one: 'touch one' });
  const old = p.host.tip('agents/one');
  await revise(p, 'one', 'touch more');
  await p.ok('pr', 'one');
  p.host.git('update-ref', 'refs/heads/agents/one', old);
  p.host.push('agents/one', { theirs: '' });
  expect(await refused(p, 'pr', '--sync')).toContain('has dropped some of its work');
  p.host.merge(1, 'squash', { deleteBranch: true });
  expect(await did(p, '--sync')).toEqual(['one opened']);
  expect(shown(p, 2)).toEqual(['more']);
});

test('a rebase drops nothing, and nor does a last edit just before the merge', async () => {
  const p = await opened({ one: 'touch one', two: 'touch two spare' });
  const main = p.host.push('main', { newer: '' });
  p.host.target.change('agents/one', 'agents/one', (git) => git('rebase', '--quiet', main));
  await revise(p, 'one', 'touch more');
  await p.ok('pr', 'one');
  expect(shown(p, 1)).toEqual(['more', 'one']);
  p.host.target.change('agents/two', 'agents/two', (git) => [git('rm', 'spare'), git('commit', '-m', 'Tidy')]);
  for (const number of [1, 2]) p.host.merge(number, 'squash', { deleteBranch: true });
  expect(await did(p, '--sync')).toEqual(['one merged', 'two merged']);
});

test("a child that is merged into its parent's pull request fares as that one does", async () => {
  const p = await opened(
    {
      parent: setLine('text', 1, 'parent'),
      child: { script: setLine('text', 1, 'child'), after: ['parent'] },
      last: { script: 'touch last', after: ['child'] },
    },
    { files: { text: numbered() } },
  );
  const childAfterSync = async () => {
    await p.agents('pr', '--sync');
    return (await reported(p)).child.group;
  };
  p.host.merge(2, 'squash', { deleteBranch: true });
  expect([await childAfterSync(), p.host.pullRequest(3).base, shown(p, 3)]).toEqual([
    'open',
    'agents/parent',
    ['last'],
  ]);
  p.host.close(1);
  expect(await childAfterSync()).toBe('attention');
  p.host.pull(1).state = 'open';
  p.host.merge(1, 'squash', { deleteBranch: true });
  expect([await childAfterSync(), p.host.pullRequest(3).base, shown(p, 3)]).toEqual(['done', 'main', ['last']]);
});

test('a child that is merged into the branch of a merged parent gets a new pull request', async () => {
  const p = await opened(STACK);
  for (const number of [1, 2]) p.host.merge(number);
  expect(await did(p, '--sync')).toEqual(['parent merged', 'child opened']);
  expect([p.host.pullRequest(3).base, shown(p, 3)]).toEqual(['main', ['child']]);
});

test('feedback that its agent does nothing about needs the user, until it is gone', async () => {
  const p = await opened({ one: 'touch one' });
  p.host.failCheck(1);
  await p.ok('pr', '--sync');
  await p.ok('wait', 'one');
  await p.ok('pr', '--sync');
  expect([(await reported(p)).one.why, p.host.pullRequest(1).draft]).toEqual([
    expect.stringMatching(/changed nothing/),
    true,
  ]);
  p.host.passCheck(1);
  await p.ok('pr', '--sync');
  expect([(await reported(p)).one.group, p.host.pullRequest(1).draft]).toEqual(['open', false]);
});

test('a task that the user has merged themselves is not revised for its pull request', async () => {
  const p = await opened({ one: 'touch one' });
  await p.ok('merge', 'one');
  p.host.failCheck(1);
  expect([await did(p, '--sync'), p.task('one').status]).toEqual([[], 'complete']);
  expect((await p.ok('pr', 'one')).stdout).toContain('so you can close');
});

test('one that has been deleted counts as closed', async () => {
  const p = await opened({ one: 'touch one' }, {}, 'gitlab');
  p.host.pulls.length = 0;
  expect([await did(p, '--sync'), await did(p, '--again', 'one')]).toEqual([['one closed'], ['one opened']]);
});

test("a goal has one pull request, and its revision sees a teammate's work", async () => {
  const p = await createHosted('github');
  p.configure({ providers: { a: TEAM_MEMBER } });
  p.write(
    '../plan',
    JSON.stringify({ tasks: [{ id: 'a', title: 'a', prompt: 'RUN: touch a', skill: 'code', after: [] }] }),
  );
  await p.ok('wait', p.queue('g', { kind: 'goal' }));
  expect(await did(p, '--ready')).toEqual(['g opened']);
  p.host.push('agents/g', { theirs: '' });
  p.host.requestChanges(1, { body: 'Please:\nRUN: cp theirs more' });
  await p.ok('pr', '--sync');
  await p.ok('wait', 'g');
  expect([await did(p, '--sync'), shown(p, 1)]).toEqual([['g updated'], ['a', 'more', 'theirs']]);
});
