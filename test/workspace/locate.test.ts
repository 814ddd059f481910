import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  complete,
  createRepository,
  filesOn,
  plan,
  refused,
  reported,
  WORKER,
  worktrees,
} from '../support/branches.ts';

describe('--here', () => {
  test("works in the checkout, commits nothing, and shows the reviewer only the agent's files", async () => {
    const p = createRepository({
      providers: { a: WORKER, b: 'echo "VERDICT: APPROVED"' },
      settings: { setup: 'exit 1', verify: '[ -e new ]', review: true },
    });
    p.write('mine', 'my draft\n');
    p.git('add', 'mine');
    await complete(p, { t: { script: 'echo fresh > new; echo note > .nightq-notes.md', here: true } });

    expect(p.story('t')).toEqual(['a ok', 'verify ok', 'b approved']);
    expect(p.briefing('t', 3)).toContain('+fresh');
    expect(p.briefing('t', 3)).not.toContain('my draft');
    expect(p.git('status', '--porcelain')).toBe('A  mine\n?? new');
    expect(p.git('rev-list', '--all', '--count')).toBe('1');
    expect((await reported(p)).t).toMatchObject({ group: 'done', why: 'its changes are in your checkout' });
    for (const command of ['diff', 'merge', 'discard'])
      expect(await refused(p, command, 't')).toContain('your checkout');
  });

  test('has one writer at a time, while readers and worktrees go on', async () => {
    const p = createRepository({ settings: { parallel: 4 } });
    const first = { script: 'mark here; pause first', here: true, createdAt: '2020-01-01T00:00:00Z' };
    plan(p, { first, second: { script: 'mark here', here: true } });
    plan(p, { reader: { script: '', agent: 'reviewer-agent', here: true }, apart: '' });
    await p.ok('run');
    for (const id of ['reader', 'apart']) await p.reaches(id, 'complete');
    expect(await p.marked('here')).toEqual(['first']);
    expect((await reported(p)).second.why).toContain('waits for first');
    p.release('first');
    await p.reaches('second', 'complete');
  });
});

test("a reader reads the project in place, or a checkout of its parent's work, and gets no gate or branch", async () => {
  const p = createRepository({ settings: { verify: '[ -e x ]' } });
  p.write('README.md', 'not committed\n');
  const reads = { script: 'pwd; cat README.md', agent: 'reviewer-agent' };
  await complete(p, {
    writer: 'echo written > README.md; touch x',
    inPlace: reads,
    after: { ...reads, after: ['writer'] },
  });

  expect(p.task('inPlace').result).toBe(`${p.path}\nnot committed\ndone`);
  expect(p.task('after').result).toMatch(/\/nightq\/worktrees\/project-\w+\/after\nwritten\ndone$/);
  expect(p.story('after')).toEqual(['a ok']);
  expect(p.git('branch', '--list', 'agents/*')).toBe('  agents/writer');
  expect(worktrees(p)).toBe(0);
  expect((await reported(p)).inPlace).toMatchObject({ group: 'done', flags: [] });
});

describe('the worktrees setting', () => {
  test('moves them, and leaves git status clean', async () => {
    const p = createRepository({ settings: { worktrees: 'trees' } });
    await complete(p, { t: 'pwd; touch x' });
    expect(p.task('t').result).toBe(`${p.file('trees/t')}\ndone`);
    expect((await p.json('open', 't')).path).toBe(p.file('trees/t'));
    expect(p.git('status', '--porcelain')).toBe('');

    fs.rmSync(p.file('trees'), { recursive: true });
    await p.ok('discard', 't');
    expect(worktrees(p)).toBe(0);
  });

  test('never touches a folder of the same name that is not its own', async () => {
    const p = createRepository({ settings: { worktrees: '~' } });
    p.write(`${p.home}/notes/precious`, '');
    await complete(p, { notes: 'touch x' });
    expect(filesOn(p, 'agents/notes')).toEqual(['README.md', 'x']);
    await p.ok('discard', 'notes');
    expect(fs.readdirSync(`${p.home}/notes`)).toEqual(['precious']);
  });
});

test('a worktree is found again after the project has been moved', async () => {
  const p = createRepository();
  await complete(p, { t: 'echo try >> x' });
  await p.ok('open', 't');
  p.write('agents/workspace/t/mine', '');
  await expect.poll(() => p.processes()).toEqual([]);
  fs.renameSync(p.path, p.file('../moved'));
  p.path = p.file('../moved');
  await p.ok('revise', 't', 'again', '--wait');
  expect(filesOn(p, 'agents/t')).toEqual(['README.md', 'mine', 'x']);
  expect(worktrees(p)).toBe(0);
});

test('read-only folders in a worktree do not keep it, or fail the task', async () => {
  const p = createRepository({ settings: { setup: 'mkdir -p cache/mod; touch cache/mod/x; chmod -R a-w cache' } });
  await complete(p, { t: 'touch x' });
  expect(p.exists('agents/workspace/t')).toBe(false);
});
