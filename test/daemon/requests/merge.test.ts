import fs from 'node:fs';
import { expect, test } from 'vitest';
import { which } from '../../../src/process/which.ts';
import {
  changedBy,
  complete,
  createRepository,
  filesOn,
  numbered,
  plan,
  prune,
  refused,
  reported,
  rewrite,
  setLine,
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
  expect(p.git('log', '-1', '--format=%an%n%b', 'HEAD~')).toMatch(/^Test\ndone\n\nTask: parent\nProviders: a$/s);
  expect(p.read('b')).toBe('2\n');
  expect(p.git('status', '--porcelain')).toBe(' M README.md\nA  staged');
  expect((await p.ok('merge', 'parent')).stdout).toContain('adds nothing');
  expect(subjects(p)).toHaveLength(3);
});

test('a conflict in any of them changes nothing, and names the files', async () => {
  const p = createRepository();
  await complete(p, { clean: 'touch x', one: 'echo 1 > README.md', two: 'echo 2 > README.md' });
  const before = snapshot(p);
  expect(await refused(p, 'merge', 'clean', 'one', 'two')).toMatch(
    /two conflicts with task one in README\.md.*agents revise two/,
  );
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

test.each([
  ['early', 'late'],
  ['late', 'early'],
])('merging %s and %s keeps what was committed and merged between their starts', async (...order) => {
  const p = createRepository();
  await complete(p, { early: 'echo 1 > early', between: 'echo 2 > between' });
  p.commit({ fix: 'mine\n' });
  await p.ok('merge', 'between');
  await complete(p, { late: 'echo 3 > late' });
  const { stdout } = await p.ok('merge', ...order);

  expect(stdout).toMatch(/^Merged \w+ as \w{8} into main: .*\nMerged \w+ as \w{8} into main: .*$/);
  expect([changedBy(p, 'HEAD~'), changedBy(p, 'HEAD')]).toEqual(order.map((id) => [id]));
  expect(await prune(p)).toEqual(['between', 'early', 'late']);
  expect(filesOn(p, 'main')).toEqual(['README.md', 'between', 'early', 'fix', 'late']);
});

test('an edit follows a file that the user has renamed, and a rename takes the edit of the user along', async () => {
  const p = createRepository();
  p.commit({ a: numbered(), b: numbered({ 10: 'another file' }).toUpperCase() });
  await complete(p, { edits: setLine('a', 1, 'theirs'), renames: 'mv b b2' });
  p.git('mv', 'a', 'a2');
  p.commit({ b: numbered({ 10: 'another file', 20: 'mine' }).toUpperCase() });
  await p.ok('merge', 'edits', 'renames');
  expect(filesOn(p, 'main')).toEqual(['README.md', 'a2', 'b2']);
  expect(p.read('a2')).toBe(numbered({ 1: 'theirs' }));
  expect(p.read('b2')).toContain('MINE');
});

test('a new file follows its renamed folder, for a user who has asked git for that', async () => {
  const p = createRepository();
  p.git('config', 'merge.directoryRenames', 'true');
  p.commit({ 'src/old/a': numbered() });
  await complete(p, { t: 'echo new > src/old/b' });
  p.git('mv', 'src/old', 'lib');
  p.git('commit', '--message', 'Rename');
  await p.ok('merge', 't');
  expect(filesOn(p, 'main')).toEqual(['README.md', 'lib/a', 'lib/b']);
});

test.each([
  ["drops the user's file", 'agents/t', 'would change fix, which is not in its own diff'],
  ["drops a part of the task's change", 'half', 'would not bring its changes to y'],
])('the guard stops a merge that %s', async (_name, wrong, message) => {
  const p = createRepository();
  await complete(p, { t: 'echo 1 > x; echo 2 > y' });
  p.commit({ fix: 'mine\n' });
  p.git('switch', '--create', 'half');
  p.commit({ x: '1\n' });
  p.git('switch', 'main');
  const tree = p.git('rev-parse', `${wrong}^{tree}`);
  p.program('git', `case "$*" in *merge-tree*) printf '${tree}\\0' ;; *) exec ${which('git')} "$@" ;; esac`);
  const before = snapshot(p);
  expect(await refused(p, 'merge', 't')).toContain(message);
  expect(snapshot(p)).toEqual(before);
  expect(p.task('t').merged).toBeUndefined();
});

test('a conflict with the branch is not blamed on another task that changes the same file', async () => {
  const p = createRepository();
  p.commit({ f: numbered() });
  await complete(p, { top: setLine('f', 1, 'top'), end: setLine('f', 20, 'end'), also: setLine('f', 1, 'also') });
  await complete(p, { middle: setLine('f', 10, 'middle') });
  p.commit({ f: numbered({ 20: 'mine' }) });
  expect(await refused(p, 'merge', 'top', 'end')).toContain('Task end conflicts with main in f.');
  expect(await refused(p, 'merge', 'top', 'middle', 'also')).toContain('Task also conflicts with task top in f.');
});

test.each([[[]], [['--no-update']]])(
  'a task that was merged and revised %j lands whole on a branch that has lost its first part',
  async (flags) => {
    const p = createRepository();
    await complete(p, { t: 'echo 1 > first' });
    await p.ok('merge', 't');
    rewrite(p, 't', 'echo 2 > second');
    await p.ok('revise', 't', 'more', '--wait', ...flags);
    expect((await p.ok('diff', 't', '--stat')).stdout).toMatch(/^ second .*\n 1 file changed/);
    p.git('reset', '--hard', 'HEAD~');
    expect((await reported(p)).t.diff.files).toBe(2);
    await p.ok('merge', 't');
    expect(filesOn(p, 'main')).toEqual(['README.md', 'first', 'second']);
  },
);

test('commits that the agent took from the base do not come back after the user has dropped them', async () => {
  const p = createRepository();
  plan(p, { t: 'mark began; pause moved; git merge -q main; touch x' });
  const run = p.ok('wait', 't');
  await p.marked('began');
  p.commit({ mistake: '' });
  p.release('moved');
  await run;
  p.git('reset', '--hard', 'HEAD~');
  await p.ok('merge', 't');
  expect(filesOn(p, 'main')).toEqual(['README.md', 'x']);
});

test('a task that was revised while commits were off its base does not undo them when they are back', async () => {
  const p = createRepository();
  const fix = p.commit({ fix: 'mine\n' });
  await complete(p, { ours: 'touch x', byHand: 'touch y' });
  p.git('reset', '--hard', 'HEAD~');
  for (const id of ['ours', 'byHand']) await p.ok('revise', id, '--wait');
  p.git('reset', '--hard', fix);
  await p.ok('merge', 'ours');
  p.git('merge', '--no-edit', 'agents/byHand');
  expect(filesOn(p, 'main')).toEqual(['README.md', 'fix', 'x', 'y']);
});

test('a read-only task has nothing to merge, and stays read-only when its agent no longer is', async () => {
  const p = createRepository();
  const agent = (readOnly) => p.write('agents/asker.toml', `instructions = "Answer."\nread_only = ${readOnly}\n`);
  agent(true);
  const reads = { script: 'echo $AGENTS_ACCESS', agent: 'asker' };
  await complete(p, { writer: 'touch x', alone: reads, follower: { ...reads, after: ['writer'] } });
  for (const id of ['alone', 'follower'])
    expect(await refused(p, 'merge', id)).toBe(
      `Task ${id} is read-only, so it has no branch to merge. For its answer: agents status ${id}`,
    );

  agent(false);
  await p.ok('open', 'alone');
  await p.ok('revise', 'follower', 'go on', '--wait');
  await p.ok('discard', 'alone');
  await p.ok('retry', 'alone');
  await p.ok('wait', 'alone');
  for (const id of ['alone', 'follower']) expect(p.task(id).result).toBe('read-only\ndone');
  expect(p.git('branch', '--list', 'agents/*')).toBe('  agents/writer');
});

test("a first part that was dropped with the user's edits to it still lands, and another branch is told of it", async () => {
  const p = createRepository();
  p.git('branch', 'release');
  await complete(p, { t: 'echo 1 > first; echo 1 >> README.md' });
  await p.ok('merge', 't');
  p.commit({ first: '1\nmine\n' });
  rewrite(p, 't', 'touch second');
  await p.ok('revise', 't', 'more', '--wait');
  p.git('switch', 'release');
  expect((await p.ok('merge', 't')).stdout).toContain('That includes its earlier work, which main already has.');
  expect([filesOn(p, 'release'), p.read('README.md')]).toEqual([['README.md', 'first', 'second'], '# Project\n1\n']);
});
