import fs from 'node:fs';
import { expect, test } from 'vitest';
import {
  complete,
  createRepository,
  filesOn,
  plan,
  refused,
  reported,
  rewrite,
  subjects,
} from '../../support/branches.ts';

const snapshot = (p) => [p.git('rev-parse', 'HEAD'), p.git('status', '--porcelain'), p.git('diff', 'HEAD')];

test("each task becomes one well-named commit, parents first, around the user's other changes", async () => {
  const p = createRepository();
  await complete(p, {
    parent: { script: 'touch a; git add a; git commit -qm wip; echo 1 > b', prompt: '# Add CSV export\n\nWith tests.' },
    child: { script: 'echo 2 > b', after: ['parent'] },
    idle: '',
  });
  p.write('README.md', 'edited\n');
  p.write('staged', '');
  p.git('add', 'staged');
  const { stdout } = await p.ok('merge', 'child', 'idle', 'parent');

  expect(stdout).toContain('Task idle adds nothing');
  expect(subjects(p)).toEqual(['do child', 'Add CSV export', 'Change files']);
  expect(p.git('log', '-1', '--format=%an%n%b', 'HEAD~')).toMatch(
    /^Test\n.*With tests\.\n\nTask: parent\nProviders: a$/s,
  );
  expect(p.read('b')).toBe('2\n');
  expect(p.git('status', '--porcelain')).toBe(' M README.md\nA  staged');
  expect((await p.ok('merge', 'parent')).stdout).toContain('adds nothing');
  expect(subjects(p)).toHaveLength(3);
});

test('a conflict in any of them changes nothing, and names the files', async () => {
  const p = createRepository();
  await complete(p, { clean: 'touch x', one: 'echo 1 > README.md', two: 'echo 2 > README.md' });
  const before = snapshot(p);
  expect(await refused(p, 'merge', 'clean', 'one', 'two')).toMatch(/two conflicts .* in README\.md.*agents revise two/);
  expect(snapshot(p)).toEqual(before);
  expect(p.task('clean').merged).toBeUndefined();
});

test("the user's edited, untracked and ignored files are never overwritten", async () => {
  const p = createRepository();
  await complete(p, { t: 'echo theirs > README.md; mkdir d; touch new local d/x f' });
  p.write('.git/info/exclude', 'local\n');
  const mine = ['README.md', 'd', 'f/x', 'new', 'local'];
  for (const file of [...mine, 'unrelated']) p.write(file, 'mine\n');
  const before = snapshot(p);
  expect(await refused(p, 'merge', 't')).toContain(`in the way: ${mine.join(', ')}. Nothing was changed`);
  expect(snapshot(p)).toEqual(before);
  expect(p.read('local')).toBe('mine\n');
});

test('it refuses a busy checkout, an unfinished task, and the branch itself', async () => {
  const p = createRepository();
  await complete(p, { t: 'touch x' });
  plan(p, { waiting: '' });
  expect(await refused(p, 'merge', 't', 'waiting')).toContain('waiting is pending');
  for (const [file, message] of [
    ['MERGE_HEAD', 'middle of a merge'],
    ['refs/heads/main.lock', 'main.lock'],
  ]) {
    p.write(`.git/${file}`, '');
    expect(await refused(p, 'merge', 't')).toContain(message);
    fs.rmSync(p.file(`.git/${file}`));
  }
  expect(p.exists('x')).toBe(false);
  p.git('switch', 'agents/t');
  expect(await refused(p, 'merge', 't')).toContain('You are on agents/t itself');
});

test('siblings bring their parent once, though one changed its lines', async () => {
  const p = createRepository();
  const after = ['parent'];
  await complete(p, { parent: 'echo 1 > x', one: { script: 'echo 2 > x', after }, two: { script: 'touch y', after } });
  expect((await reported(p)).two.flags).toContain('merging it brings the work of parent too');
  expect((await p.ok('merge', 'one', 'two')).stdout).toContain('includes the work of parent');
  expect(p.read('x')).toBe('2\n');
  expect((await reported(p)).parent.why).toBe('merged');
});

test('a child of an earlier version of its parent merges after the later one', async () => {
  const p = createRepository();
  await complete(p, { parent: 'echo 1 > x', child: { script: 'touch y', after: ['parent'] } });
  rewrite(p, 'parent', 'echo 2 > x');
  await p.ok('revise', 'parent', 'make it 2', '--wait');
  await p.ok('merge', 'parent');
  await p.ok('merge', 'child');
  expect([p.read('x'), p.exists('y')]).toEqual(['2\n', true]);
});

test('a merged task can be revised and merged again, after the user has changed its lines', async () => {
  const p = createRepository();
  await complete(p, { t: 'echo 1 > x' });
  await p.ok('merge', 't');
  p.commit({ x: '2\n' });
  rewrite(p, 't', 'cat x; echo 3 > x');
  expect((await p.json('revise', 't', 'make it 3', '--wait')).result).toBe('2\ndone');
  expect((await reported(p)).t).toMatchObject({ group: 'ready', diff: { added: 1, removed: 1 } });
  await p.ok('merge', 't');
  expect(p.read('x')).toBe('3\n');
});

test("it brings only the task's changes, not commits that were amended away or are on another branch", async () => {
  const p = createRepository();
  p.git('branch', 'release');
  p.commit({ secret: '', feature: 'draft\n' });
  await complete(p, { one: 'touch 1', two: 'touch 2', three: 'touch 3' });
  p.git('rm', 'secret');
  p.write('feature', 'final\n');
  p.git('commit', '--all', '--amend', '--no-edit');
  await p.ok('revise', 'two', '--wait');
  await p.ok('merge', 'one', 'two');
  expect(filesOn(p, 'main')).toEqual(['1', '2', 'README.md', 'feature']);
  expect(p.read('feature')).toBe('final\n');

  p.git('switch', 'release');
  await p.ok('merge', 'three');
  expect(filesOn(p, 'release')).toEqual(['3', 'README.md']);
});
