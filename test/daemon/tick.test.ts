import fs from 'node:fs';
import { expect, test } from 'vitest';
import { createNight, treeOf } from '../support/batch.ts';
import { changedBy, createRepository, refused, rewrite } from '../support/branches.ts';
import { AS_SAVED } from '../support/lists.ts';

const LIST = '- [ ] one\n- [ ] two\n- [ ] three\n';
const WRITES = 'echo x > "$AGENTS_TASK_ID"';

/** Imports the list with --tick, and runs each task's script. */
async function run(p, scripts = [WRITES, WRITES, WRITES], ...flags) {
  const ids = (await p.json('start', '--from', 'TODO.md', '--tick', ...flags)).map(({ taskId }) => taskId);
  for (const [index, id] of ids.entries()) rewrite(p, id, scripts[index]);
  await p.ok('run', '--wait');
  return ids;
}

function withList(list = LIST) {
  const p = createRepository();
  p.commit({ 'TODO.md': list });
  return p;
}

test('each commit ticks its own box, one merge after another, and --undo takes the tick back', async () => {
  const saved = AS_SAVED['UTF-16'];
  const p = withList(saved(LIST));
  const [one, two, three] = await run(p);
  await p.ok('merge', two);
  await p.ok('merge', one, three);
  expect(fs.readFileSync(p.file('TODO.md'))).toEqual(saved(LIST.replaceAll('[ ]', '[x]')));
  expect([changedBy(p, 'HEAD~'), changedBy(p, 'HEAD')]).toEqual([
    ['TODO.md', one],
    ['TODO.md', three],
  ]);
  await p.ok('merge', '--undo');
  expect(fs.readFileSync(p.file('TODO.md'))).toEqual(saved('- [ ] one\n- [x] two\n- [ ] three\n'));
});

test('the batch tests the tree with its ticks, even where agents tick too, and a task left out keeps its box', async () => {
  const p = createNight({ files: { 'TODO.md': `${LIST}- [ ] four\n` }, settings: { batch: true } });
  const ticks = (name) => `${WRITES}; sed 's/ ] ${name}/x] ${name}/' TODO.md > .new; mv .new TODO.md`;
  const ids = await run(p, [ticks('one'), `${ticks('two')}; git commit -qam Tick`, WRITES, WRITES]);
  await p.ok('merge', '--ready', '--except', ids[3]);
  expect(p.read('TODO.md')).toBe(`${LIST.replaceAll('[ ]', '[x]')}- [ ] four\n`);
  expect(p.git('show', 'HEAD~2:TODO.md').match(/\[x\].*/g)).toEqual(['[x] one']);
  expect(p.marks('trees')).toContain(treeOf(p));
  expect(p.git('status', '--porcelain')).toBe('');
});

test('a parent that comes along is ticked too, in a list that has been moved', async () => {
  const p = withList();
  const [, two] = await run(p, undefined, '--in-order');
  p.git('mv', 'TODO.md', 'PLAN.md');
  p.git('commit', '-qm', 'Rename the list');
  await p.ok('merge', two);
  expect(p.read('PLAN.md')).toBe('- [x] one\n- [x] two\n- [ ] three\n');
});

test.each([['by id'], ['--ready']])('merging %s says which boxes it has not ticked', async (how) => {
  const p = withList();
  const ids = await run(p);
  p.commit({ 'TODO.md': LIST.replace('two', 'two, and more') });
  const { all } = await p.ok('merge', ...(how === '--ready' ? [how] : ids));
  expect(p.read('TODO.md')).toBe('- [x] one\n- [ ] two, and more\n- [x] three\n');
  expect(all.match(/The box.*/g)).toEqual([
    `The box of task ${ids[1]} was not ticked: its item is not in TODO.md as committed, or has been reworded.`,
  ]);
});

test('a task that changed nothing keeps its box, and uncommitted edits to the list are not overwritten', async () => {
  const p = withList();
  const [one, two] = await run(p, ['true', WRITES, WRITES]);
  expect((await p.ok('merge', one)).all).toContain('was not ticked: this merge made no commit for it');
  p.write('TODO.md', `${LIST}- [ ] mine\n`);
  expect(await refused(p, 'merge', two)).toContain('in the way: TODO.md');
  expect(p.read('TODO.md')).toBe(`${LIST}- [ ] mine\n`);
});

test('a list that is not committed is left alone, with a warning before and a remark after', async () => {
  const p = createRepository();
  p.write('TODO.md', LIST);
  expect((await p.ok('start', '--from', 'TODO.md', '--tick', '--dry-run')).stderr).toContain(
    'TODO.md is not committed',
  );
  const [one] = await run(p);
  expect((await p.ok('merge', one)).all).toContain('was not ticked: TODO.md is not committed on this branch');
  expect([p.read('TODO.md'), changedBy(p, 'HEAD')]).toEqual([LIST, [one]]);
});

test("an agent's real edit to the list is kept", async () => {
  const p = withList();
  const [one] = await run(p, ['echo "- [ ] four" >> TODO.md', WRITES, WRITES]);
  await p.ok('merge', one);
  expect(p.read('TODO.md')).toBe('- [x] one\n- [ ] two\n- [ ] three\n- [ ] four\n');
});

test('a project in a subfolder ticks a list that is above it', async () => {
  const p = createRepository({ providers: { a: `${WRITES}; echo done` } });
  p.commit({ 'TODO.md': '- [ ] one\n', 'app/TODO.md': '- [ ] one\n' });
  const dir = ['--dir', p.file('app/agents')];
  const [{ taskId }] = await p.json('start', '--from', 'TODO.md', '--tick', '--wait', ...dir);
  await p.ok('merge', taskId, ...dir);
  await p.ok('stop', ...dir);
  expect([p.read('TODO.md'), p.read('app/TODO.md')]).toEqual(['- [x] one\n', '- [ ] one\n']);
});
