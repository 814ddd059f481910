import { expect, test } from 'vitest';
import { createRepository } from '../support/branches.ts';
import { connect } from '../support/mcp.ts';

test("the user's own session imports a list once, and steers it", async () => {
  const p = createRepository();
  p.commit({ 'todo.md': '- [ ] first\n- [x] old\n- [ ] second\n' });
  const { call } = await connect(p, 'claude');
  const { tasks, passedOver } = await call('import_list', { path: 'todo.md', inOrder: true });
  expect([tasks, passedOver]).toMatchObject([
    [{ title: 'first' }, { title: 'second', after: [tasks[0].taskId] }],
    [{ title: 'old' }],
  ]);
  expect((await call('import_list', { path: 'todo.md' })).tasks).toEqual([]);
  await call('edit_task', { taskId: tasks[1].taskId, priority: 3, after: [] });
  expect([p.task(tasks[1].taskId).priority, p.task(tasks[1].taskId).after]).toEqual([3, undefined]);
  expect((await call('list_tasks')).tasks.map(({ title }) => title)).toEqual(['second', 'first']);
  expect((await call('start_task', { prompt: 'third' })).starts).toContain('waits for `agents run`');
  await expect(call('edit_task', { taskId: tasks[1].taskId, agent: 'a' })).rejects.toThrow('Only the user chooses');
});

test('an agent inside a task can neither import, edit nor reach the code host', async () => {
  const p = createRepository();
  p.write('todo.md', '- first\n');
  const { call } = await connect(p, 'codex', { AGENTS_TASK_ID: p.queue('one') });
  for (const [tool, args] of Object.entries({
    import_list: { path: 'todo.md' },
    queue_issues: { label: 'nightq' },
    edit_task: { taskId: 'one', priority: 9 },
    open_pull_requests: { ready: true },
    sync_pull_requests: {},
  }))
    await expect(call(tool, args)).rejects.toThrow('Only the user can');
});
