import { describe, expect, test } from 'vitest';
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
  squash,
  subjects,
} from '../support/branches.ts';
import { startConsole } from '../support/console.ts';

async function family(options) {
  const p = createRepository(options);
  await complete(p, { parent: 'echo 1 > x', child: { script: 'touch y', after: ['parent'] } });
  return p;
}

async function revise(p, id, script, ...flags) {
  rewrite(p, id, script);
  return p.ok('revise', id, 'change it', '--wait', ...flags);
}

test('a parent that comes along is a commit of its own, and is named', async () => {
  const p = await family();
  expect((await p.ok('merge', 'child')).stdout).toMatch(
    /Merged parent as .*includes the work of parent.*Merged child/s,
  );
  expect([changedBy(p, 'HEAD~'), changedBy(p, 'HEAD')]).toEqual([['x'], ['y']]);
});

describe('a child is stale', () => {
  test('once its parent is revised, until it has been brought up to date and has passed its gates again', async () => {
    const p = await family({ settings: { verify: 'cat x >> "$TEST_ROOT/signals/verified"' } });
    expect((await revise(p, 'parent', 'echo 2 > x')).stderr).toContain('agents revise child');
    expect((await reported(p)).child).toMatchObject({
      group: 'attention',
      why: 'it is stale: it was built on parent, which has changed since; bring it up to date with `agents revise child`',
    });
    for (const ids of [['child'], ['parent', 'child']])
      expect(await refused(p, 'merge', ...ids)).toMatch(/child is stale.*Nothing was changed.*agents revise child/);
    await revise(p, 'child', '', '--no-update');
    expect((await reported(p)).child.group).toBe('attention');

    await p.ok('revise', 'child', '--wait');
    // The revision that changed nothing kept its pass.
    expect(p.marks('verified')).toEqual(['1', '1', '2', '2']);
    expect((await reported(p)).child).toMatchObject({ group: 'ready', diff: { files: 1 } });
    await p.ok('merge', 'child');
    expect([p.read('x'), p.exists('y')]).toEqual(['2\n', true]);
  });

  test('in the console too, and also after the revised parent has been merged', async () => {
    const p = await family();
    const { get } = await startConsole(p);
    await expect.poll(() => get('overview')).toMatchObject({ ready: { total: 2 } });
    await revise(p, 'parent', 'echo 2 > x');
    await expect
      .poll(() => get('overview'))
      .toMatchObject({ ready: { total: 1 }, attention: { tasks: [{ why: expect.stringContaining('stale') }] } });
    await p.ok('merge', 'parent');
    expect(await refused(p, 'merge', 'child')).toContain('stale');
    await p.ok('revise', 'child', '--wait');
    await p.ok('merge', 'child');
    expect([p.read('x'), p.exists('y')]).toEqual(['2\n', true]);
  });

  test('when a revision that only adds to its parent has been merged', async () => {
    const p = await family();
    await revise(p, 'parent', 'touch more');
    await p.ok('merge', 'parent');
    expect(await refused(p, 'merge', 'child')).toContain('stale');
  });

  test('when the branch that its reader read is deleted, and revising it takes that work out', async () => {
    const p = createRepository();
    await complete(p, {
      parent: 'touch x',
      reader: { script: '', agent: 'reviewer-agent', after: ['parent'] },
      child: { script: 'touch y', after: ['reader'] },
    });
    p.git('branch', '-D', 'agents/parent');
    expect(await refused(p, 'merge', 'child')).toContain('agents revise child');
    await p.ok('revise', 'child', '--wait');
    expect(filesOn(p, 'agents/child')).toEqual(['README.md', 'y']);
  });

  test('while its parent waits to be revised, and when that is cancelled', async () => {
    const p = await family();
    await p.ok('revise', 'parent', 'this is wrong');
    expect(await refused(p, 'merge', 'child')).toContain('parent, which is being revised');
    await p.ok('cancel', 'parent');
    expect(await refused(p, 'merge', 'child')).toContain('agents retry parent');
  });

  test.each([
    ['discarded', (p) => p.ok('discard', 'parent')],
    ['deleted', (p) => p.git('branch', '-D', 'agents/parent')],
  ])("once its parent's work is %s, and revising it takes that work out", async (word, drop) => {
    const p = await family();
    await drop(p);
    expect((await reported(p)).child).toMatchObject({ group: 'attention', why: expect.stringContaining(word) });
    expect(await refused(p, 'merge', 'child')).toContain(word);
    expect(await prune(p)).toEqual([]);

    await p.ok('revise', 'child', '--wait');
    expect(p.git('log', '--format=', '--name-only', 'main..agents/child')).toBe('y');
    await p.ok('merge', 'child');
    expect(filesOn(p, 'main')).toEqual(['README.md', 'y']);
  });

  test('when its parent was discarded and done afresh', async () => {
    const p = await family();
    await p.ok('discard', 'parent');
    rewrite(p, 'parent', 'touch z');
    await p.ok('retry', 'parent');
    await p.ok('wait', 'parent');
    expect(await refused(p, 'merge', 'child')).toContain('stale');
    await p.ok('revise', 'child', '--wait');
    await p.ok('merge', 'child');
    expect(filesOn(p, 'main')).toEqual(['README.md', 'y', 'z']);
  });

  test('through a reader and another child, which has to be brought up to date first', async () => {
    const p = await family();
    await complete(p, {
      reader: { script: 'cat x', agent: 'reviewer-agent', after: ['child'] },
      last: { script: 'touch z', after: ['reader'] },
    });
    await revise(p, 'parent', 'echo 2 > x');
    expect((await reported(p)).last.why).toMatch(/it follows child, which is stale.*agents revise child/);
    await p.ok('revise', 'child', '--wait');
    expect((await reported(p)).last.why).toMatch(/it is stale.*agents revise last/);
    expect((await p.json('revise', 'reader', '--wait')).result).toBe('2\ndone');
    await p.ok('revise', 'last', '--wait');
    await p.ok('merge', 'last');
    expect(subjects(p)).toEqual(['do last', 'do child', 'do parent', 'Change files']);
    expect(p.read('x')).toBe('2\n');
  });
});

test('a child is not stale when the version that it was built on has been merged', async () => {
  const p = await family();
  await p.ok('merge', 'parent');
  await revise(p, 'parent', 'echo 2 > x');
  await p.ok('merge', 'child');
  expect([p.read('x'), p.exists('y')]).toEqual(['1\n', true]);
});

test("a new task does not start without a parent's work whose branch has been deleted", async () => {
  const p = await family();
  p.git('branch', '-D', 'agents/parent');
  plan(p, { late: { script: 'cat x', after: ['parent'] } });
  expect(await refused(p, 'wait', 'late')).toContain('agents open parent');
  await p.ok('open', 'parent');
  await p.ok('retry', 'late');
  await p.ok('wait', 'late');
  expect(p.task('late').result).toBe('1\ndone');
});

test.each(['as it is', 'and edits it', 'and discards it'])(
  "a child that edits its parent's file merges cleanly after the user squashes the parent in %s",
  async (how) => {
    const p = createRepository();
    p.write('../content', numbered());
    await complete(p, {
      parent: 'cp "$TEST_ROOT/content" f',
      child: { script: setLine('f', 1, 'child'), after: ['parent'] },
    });
    squash(p, 'agents/parent');
    const mine = how === 'and edits it' ? { 20: 'mine' } : {};
    if (mine[20]) p.commit({ f: numbered(mine) });
    if (how === 'and discards it') await p.ok('discard', 'parent');
    expect((await reported(p)).child).toMatchObject({ group: 'ready', flags: ['not verified'] });
    await p.ok('merge', 'child');
    expect(p.read('f')).toBe(numbered({ 1: 'child', ...mine }));
  },
);

test("a child that only removes its parent's work is not taken for merged, and nor is one after an idle task", async () => {
  const p = createRepository();
  p.commit({ f: numbered() });
  await complete(p, {
    parent: `${setLine('f', 1, 'parent')}; touch x`,
    undoes: { script: setLine('f', 1, 'line 1'), after: ['parent'] },
    idle: { script: '', after: ['undoes'] },
    last: { script: 'ls; touch z', after: ['idle'] },
  });
  p.commit({ f: numbered({ 20: 'mine' }) });
  expect(p.task('last').result).toContain('x');
  expect((await reported(p)).undoes.group).toBe('ready');
  await p.ok('merge', 'last');
  expect([p.read('f'), filesOn(p, 'main')]).toEqual([numbered({ 20: 'mine' }), ['README.md', 'f', 'x', 'z']]);
});

test("a parent on another base gives its own change, and none of that base's", async () => {
  const p = createRepository();
  p.git('switch', '--create', 'feature');
  p.commit({ unfinished: '' });
  await complete(p, { parent: 'touch x' });
  p.git('switch', 'main');
  await complete(p, { child: { script: 'touch y', after: ['parent'] } });
  expect(filesOn(p, 'agents/child')).toEqual(['README.md', 'x', 'y']);
  p.git('merge', 'feature');
  p.git('merge', '--no-edit', 'agents/child');
  expect(filesOn(p, 'main')).toEqual(['README.md', 'unfinished', 'x', 'y']);
});

test.each([
  ['merges the base into it', ['merge', '--no-edit', 'main']],
  ['rebases it', ['rebase', 'main']],
  ['rebases it without its parent', ['rebase', '--onto', 'main', 'agents/parent']],
])("a child's diff stays its own when the user %s", async (_name, command) => {
  const p = await family();
  p.commit({ later: '' });
  p.git('-C', (await p.json('open', 'child')).path, ...command);
  expect((await p.ok('diff', 'child', '--stat')).stdout).toMatch(/^ y .*\n 1 file changed/);
  p.git('rm', 'later');
  p.git('commit', '--message', 'Take it out again');
  await p.ok('merge', 'child');
  expect(filesOn(p, 'main')).toEqual(['README.md', 'x', 'y']);
});

describe('a conflict between parents that their child has resolved', () => {
  async function resolved() {
    const p = createRepository();
    await complete(p, {
      left: 'echo left > README.md',
      right: 'echo right > README.md; touch r',
      child: { script: 'echo both > README.md', after: ['left', 'right'] },
    });
    rewrite(p, 'child', '');
    return p;
  }

  test.each([[['left', 'right', 'child']], [['right'], ['child']]])('lands, merged as %j %j', async (...merges) => {
    const p = await resolved();
    for (const ids of merges) await p.ok('merge', ...ids);
    expect([p.read('README.md'), p.exists('r')]).toEqual(['both\n', true]);
    expect(await prune(p)).toEqual(['child', 'left', 'right']);
  });

  test('stays resolved when the child is brought up to date', async () => {
    const p = await resolved();
    p.commit({ later: '' });
    await p.ok('merge', 'left');
    await p.ok('revise', 'child', '--wait');
    expect(p.briefing('child', 2)).not.toContain('these files conflict');
    expect((await p.ok('merge', 'child')).stdout).toContain('That includes the work of right');
    expect([p.read('README.md'), filesOn(p, 'main')]).toEqual(['both\n', ['README.md', 'later', 'r']]);
  });
});

test("a parent's conflict with the base is the child's too, and revising the child mends it", async () => {
  const p = await family();
  p.commit({ x: 'mine\n' });
  expect((await reported(p)).child.why).toMatch(/conflicts with main in x.*agents revise child/);
  await revise(p, 'child', 'grep -c "^<<<<<<<" x; echo both > x');
  expect(p.task('child').result).toBe('1\ndone');
  await p.ok('merge', 'child');
  expect([p.read('x'), p.exists('y')]).toEqual(['both\n', true]);
});
