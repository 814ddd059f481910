// Each fixture is a directory as a version of the format left it. None is ever changed.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createProject, PACKAGE } from '../support/project.ts';

test('format 1 opens whole, and its unfinished work goes on', async () => {
  const p = createProject();
  fs.cpSync(path.join(PACKAGE, 'test/fixtures/format-1'), p.root, { recursive: true });
  const stored = p.task('complete');

  const { tasks, problems } = await p.json('status');
  expect(problems).toEqual([]);
  expect(Object.fromEntries(tasks.map(({ taskId, status }) => [taskId, status]))).toEqual({
    complete: 'complete',
    failed: 'failed',
    goal: 'running',
    'goal.plan': 'complete',
    'goal.1-a': 'pending',
    pending: 'pending',
  });
  expect(tasks.find(({ taskId }) => taskId === 'complete')).toEqual(stored);
  expect((await p.ok('status', 'complete.json')).stdout).toMatch(/first → second \(quota\).*the test is left/s);
  expect((await p.ok('logs', 'complete')).stdout).toContain('Usage limit reached');

  await p.ok('release', 'goal');
  await p.ok('wait', 'goal', 'pending');
  expect(p.briefing('pending', 1)).toContain('keep the header row');
});
