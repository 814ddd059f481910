// The console stays open while the user works, and must go on agreeing with the report.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startConsole } from '../support/console.ts';
import { createProject } from '../support/project.ts';

async function withFinishedTask(fields = () => ({})) {
  const p = createProject({ git: true, providers: { a: 'echo mine > a.txt; echo done' } });
  p.queue('t', fields(p));
  await p.ok('wait', 't');
  const { get } = await startConsole(p);
  const groups = async () => {
    const overview = await get('overview');
    return ['ready', 'attention'].filter((group) => overview[group].total > 0);
  };
  expect(await groups()).toEqual(['ready']);
  return { p, groups };
}

test('a task is no longer ready once its reopened worktree holds work', async () => {
  const { p, groups } = await withFinishedTask();
  const file = path.join((await p.json('open', 't')).path, 'more.txt');
  p.write(file, 'by hand');
  await expect.poll(groups).toEqual(['attention']);
  fs.rmSync(file);
  await expect.poll(groups).toEqual(['ready']);
});

test("nor once it conflicts with a base that is another task's branch", async () => {
  const { p, groups } = await withFinishedTask((p) => {
    p.git('branch', 'agents/other');
    return { base: 'agents/other' };
  });
  p.git('worktree', 'add', '--quiet', '../other', 'agents/other');
  p.write('../other/a.txt', 'theirs');
  p.git('-C', '../other', 'add', 'a.txt');
  p.git('-C', '../other', 'commit', '--quiet', '--message', 'Add a.txt');
  await expect.poll(groups).toEqual(['attention']);
});

test('an old task is ready while its merge is dropped, and not once that is back', async () => {
  const { p, groups } = await withFinishedTask();
  await p.ok('merge', 't');
  p.write('agents/tasks/t.json', JSON.stringify({ ...p.task('t'), completedAt: '2020-01-01T00:00:00Z' }));
  const merge = p.git('rev-parse', 'HEAD');
  await expect.poll(groups).toEqual([]);
  p.git('reset', '--quiet', '--hard', 'HEAD~1');
  await expect.poll(groups).toEqual(['ready']);
  p.git('reset', '--quiet', '--hard', merge);
  await expect.poll(groups).toEqual([]);
});

test('with broken settings it names the file, and guesses at nothing', async () => {
  const p = createProject();
  p.queue('t');
  p.write('agents/config.toml', 'parallel = "many"');
  const { waiting, problems } = await (await startConsole(p)).get('overview');
  expect(problems).toEqual([expect.stringContaining('config.toml:1')]);
  expect(waiting.tasks.map(({ taskId, why }) => [taskId, why])).toEqual([['t', undefined]]);
});
