import { describe, expect, test } from 'vitest';
import { AS_SAVED, read, readFrom } from '../support/lists.ts';

describe('Task Master', () => {
  const task = (id, title, dependencies = [], more = {}) => ({ id, title, status: 'pending', dependencies, ...more });
  const tagged = (...tasks) => read(JSON.stringify({ master: { tasks } }), 'tasks.json');

  test('open tasks come by priority, after what they depend on', () => {
    const { order, leftOut } = tagged(
      task(1, 'SCHEMA', [99], { status: 'done' }),
      task(2, 'STORE', [1], { priority: 'low', status: 'in-progress' }),
      task(3, 'THEME'),
      task('4', 'SCREEN', ['2'], { priority: 'high' }),
      task(5, 'EXPORT', [], { status: 'deferred' }),
      task(6, 'PRINT', [5]),
      task(7, 'SEARCH', [3], { status: 'blocked' }),
      task(8, 'LOGIN', [], { status: 'review' }),
    );
    expect(order).toEqual(['STORE', 'SCREEN < STORE', 'THEME', 'SEARCH < THEME']);
    expect(leftOut).toEqual({
      SCHEMA: 'the status is "done"',
      EXPORT: 'the status is "deferred"',
      PRINT: 'it needs "EXPORT", which is left out',
      LOGIN: 'the status is "review"',
    });
  });

  test('subtasks are details, and what waits for one waits for its task', () => {
    const subtasks = [
      task(1, 'Count', [], { status: 'done', details: 'Old.' }),
      task(2, 'Refuse', [1, '2.1'], { details: 'New.' }),
    ];
    const { order, prompts } = tagged(
      task(1, 'STORE', [], { details: 'Add 14 days.', testStrategy: 'Renew twice.', subtasks }),
      task(2, 'SCREEN', ['1.2'], { subtasks: [task(1, 'Draw')] }),
      task(3, 'THEME', ['1.1']),
    );
    expect(order).toEqual(['STORE', 'SCREEN < STORE', 'THEME']);
    expect(prompts[0]).toMatch(/Add 14 days.*Renew twice.*Count \(its status is "done".*Refuse\n\nNew\./s);
    expect(prompts[0]).not.toContain('Old.');
  });

  test('an unknown dependency, a repeated id and a missing title are named', () => {
    expect(() => tagged(task(1, 'STORE', [9]))).toThrow('"STORE" depends on 9');
    expect(() => tagged(task(1, 'STORE', [1]))).toThrow('"STORE" → "STORE"');
    expect(() => tagged(task(1, 'STORE'), task(1, 'THEME'))).toThrow('two tasks have the id 1');
    expect(() => tagged(task(1))).toThrow("'tasks.0.title' is missing");
  });

  test('only the tag in use is queued', async () => {
    const tags = { master: { tasks: [task(1, 'STORE')] }, fines: { tasks: [task(1, 'FINES')] } };
    const files = { '.taskmaster/tasks/tasks.json': JSON.stringify(tags) };
    expect((await readFrom(files, '.taskmaster')).order).toEqual(['STORE']);
    const other = await readFrom({ ...files, '.taskmaster/state.json': '{"currentTag":"fines"}' }, '.taskmaster');
    expect([other.order, other.leftOut]).toEqual([['FINES'], { STORE: expect.stringContaining('"master"') }]);
  });

  test.each(Object.keys(AS_SAVED))('a file with no tags, edited by hand and saved with %s, is read', (how) => {
    const text = '{\n// mine\n"tasks": [{"id": 1, "title": "STORE", "status": "Pending", "dependencies": null,}]}\n';
    expect(read(AS_SAVED[how](text), 'tasks.json').order).toEqual(['STORE']);
  });
});

test("Ralph's stories that do not pass are built on each other, by priority", () => {
  const userStories = [
    { id: 'US-001', title: 'LAST', passes: false },
    { id: 'US-002', title: 'SECOND', priority: 10, passes: false },
    { id: 'US-003', title: 'PASSED', priority: 3, passes: true },
    { id: 'US-004', title: 'FIRST', priority: 2, passes: false, acceptanceCriteria: ['It moves'], notes: '' },
  ];
  const { order, prompts, leftOut } = read(JSON.stringify({ branchName: 'ralph/loans', userStories }), 'prd.json');
  expect(order).toEqual(['FIRST', 'SECOND < FIRST', 'LAST < SECOND']);
  expect([prompts[0], leftOut]).toEqual(['FIRST\n\nAcceptance criteria:\n- It moves', { PASSED: 'it passes' }]);
});

describe('beads', () => {
  const issue = (id, title, links = {}, more = {}) => ({
    id,
    title,
    status: 'open',
    priority: 2,
    issue_type: 'task',
    dependencies: Object.entries(links).map(([other, type]) => ({ issue_id: id, depends_on_id: other, type })),
    ...more,
  });
  const lines = (...issues) => read(`${issues.map((each) => JSON.stringify(each)).join('\n')}\n\n`, 'issues.jsonl');

  test('only `blocks` gives an order, and only work is queued', () => {
    const { order, leftOut } = lines(
      issue('a', 'SCREEN', { b: 'blocks', c: 'blocks', gone: 'related', d: 'discovered-from' }),
      issue('b', 'STORE', {}, { status: 'in_progress' }),
      issue('c', 'SCHEMA', {}, { status: 'tombstone' }),
      issue('d', 'URGENT', {}, { priority: 0 }),
      issue('e', 'EVENT', {}, { issue_type: 'event' }),
      issue('f', 'STUCK', {}, { status: 'blocked' }),
      issue('g', 'LATER', {}, { defer_until: '2999-01-01T00:00:00Z' }),
      issue('h', 'OTHER', { 'external:shop:pay': 'blocks' }),
      issue('i', 'TWICE'),
      issue('i', 'TWICE', {}, { status: 'closed' }),
      { _type: 'memory', key: 'style', value: 'Be brief.' },
    );
    expect(order).toEqual(['URGENT', 'STORE', 'SCREEN < STORE']);
    expect(Object.keys(leftOut)).toEqual(['SCHEMA', 'EVENT', 'STUCK', 'LATER', 'OTHER', 'TWICE']);
  });

  test("an epic's children are its work, and wait for what it waits for", () => {
    const { order, items } = lines(
      issue('a', 'LOANS', { b: 'blocks', 'a.1': 'blocks' }, { issue_type: 'epic', description: 'Lend books.' }),
      issue('a.1', 'RENEW'),
      issue('c', 'RETURN', { a: 'parent-child' }),
      issue('b', 'STORE'),
      issue('d', 'GUIDE', { a: 'blocks' }),
    );
    expect(order).toEqual(['STORE', 'RENEW < STORE', 'RETURN < STORE', 'GUIDE < STORE RENEW RETURN']);
    expect(items[1]).toMatchObject({ headings: ['LOANS'], context: expect.stringContaining('Lend books.') });
  });

  test('a damaged line and an unknown dependency are named', () => {
    expect(() => read(`${JSON.stringify(issue('a', 'STORE'))}\n{"id": "b", `, 'x.jsonl')).toThrow(
      'x.jsonl:2: not valid',
    );
    expect(() => lines(issue('a', 'STORE', { z: 'blocks' }))).toThrow('"STORE" depends on z');
  });
});

describe('Backlog.md', () => {
  const file = (id, title, more = '', status = 'To Do') =>
    `---\nid: ${id}\ntitle: ${title}\nstatus: ${status}\n${more}\n---\n`;

  test('one file is one task, with all of its text', () => {
    const body =
      '## Description\n<!-- SECTION:DESCRIPTION:BEGIN -->\nTwo more weeks.\n<!-- SECTION:DESCRIPTION:END -->\n- [ ] #1 Refuse\n';
    return expect(
      readFrom({ 'a.md': file('LIB-7', "'Loans: renew'", 'assignee: @me') + body }, 'a.md'),
    ).resolves.toMatchObject({
      prompts: ['Loans: renew\n\n## Description\nTwo more weeks.\n- [ ] #1 Refuse'],
    });
  });

  test('a folder gives its unfinished files, by dependency, priority, ordinal and number', async () => {
    const { order, leftOut } = await readFrom(
      {
        'backlog/config.yml': 'default_status: "Offen"\n',
        'backlog/completed/1.md': file('LIB-1', 'SCHEMA', '', 'Done'),
        'backlog/tasks/10.md': file('LIB-10', 'TENTH', 'dependencies:'),
        'backlog/tasks/2.md': file('LIB-2', 'SECOND', 'dependencies: [task-1]', 'Offen'),
        'backlog/tasks/3.md': AS_SAVED['UTF-16'](file('LIB-003', 'PARENT', 'ordinal: 1000\ndependencies: [LIB-4]')),
        'backlog/tasks/3.1.md': file('LIB-3.1', 'CHILD', 'parent_task_id: task-3'),
        'backlog/tasks/3.10.md': file('3.10', 'AFTER', 'parent_task_id: LIB-3\ndependencies:\n  - lib-3'),
        'backlog/tasks/4.md': file('LIB-4', 'URGENT', 'priority: High'),
        'backlog/tasks/5.md': file('LIB-5', 'SHIPPED', '', '✔ Done'),
        'backlog/tasks/7.md': file('LIB-7', 'SYMBOL', '', '✅'),
        'backlog/tasks/6.md': file('LIB-6', 'UNSURE', '', 'Needs Plan'),
      },
      'backlog',
    );
    expect(order).toEqual([
      'URGENT',
      'CHILD < URGENT',
      'PARENT < URGENT CHILD',
      'SECOND',
      'AFTER < PARENT URGENT',
      'TENTH',
    ]);
    expect(Object.keys(leftOut)).toEqual(['SHIPPED', 'UNSURE', 'SYMBOL']);
  });

  test.each([
    [file('LIB-2', 'STORE', 'dependencies: [LIB-9]'), '"STORE" depends on LIB-9'],
    [file('LIB-2', 'Loans: renew'), 'b.md:3: not valid YAML'],
    [file('task-1', 'STORE'), 'a.md has the same id'],
  ])('a folder with %j is refused', async (text, message) => {
    await expect(readFrom({ 'a.md': file('LIB-1', 'SCHEMA'), 'b.md': text }, '.')).rejects.toThrow(message);
  });
});

test('a folder with several lists, or none, is not guessed at', async () => {
  const files = { 'specs/a/tasks.md': '- ALPHA', 'specs/b/tasks.md': '- BRAVO', 'docs/guide.md': '- prose' };
  expect((await readFrom(files, 'specs/a')).order).toEqual(['ALPHA']);
  await expect(readFrom(files, 'specs')).rejects.toThrow(/Name the list.*a\/tasks\.md.*b\/tasks\.md/);
  await expect(readFrom(files, 'docs')).rejects.toThrow('holds no task list');
});
