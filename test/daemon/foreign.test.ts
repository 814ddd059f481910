import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { createProject, isRunning } from '../support/project.ts';

function geminiDemo() {
  const p = createProject({ providers: { a: 'mark ran; grep persona' } });
  for (const folder of ['tasks', 'plans', 'logs', 'workspace']) p.write(`.gemini/agents/${folder}/.gitkeep`, '');
  p.write(
    '.gemini/extensions/coder-agent/gemini-extension.json',
    '{"name":"coder-agent","version":"1.0.0","contextFileName":"p.md"}',
  );
  p.write('.gemini/extensions/coder-agent/p.md', 'their persona');
  const save = (taskId, fields) =>
    p.write(
      `.gemini/agents/tasks/${taskId}.json`,
      JSON.stringify({
        taskId,
        agent: 'coder-agent',
        prompt: 'x',
        logFile: `.gemini/agents/logs/${taskId}.log`,
        ...fields,
      }),
    );
  return { p, save };
}

function otherTool() {
  const child = spawn('sleep', ['600'], { stdio: 'ignore' });
  onTestFinished(() => child.kill('SIGKILL'));
  return child.pid;
}

test('a .gemini/agents directory opens as it is', async () => {
  const { p, save } = geminiDemo();
  save('task_1699893721', { status: 'running', pid: 2 ** 22 - 1 });
  p.write('.gemini/agents/tasks/task_1699893721.done', '');
  p.write('.gemini/agents/logs/task_1699893721.log', 'their output');
  save('task_20250726T183100Z', { status: 'pending', createdAt: '2025-07-26T18:31:00Z' });

  expect((await p.ok('status')).stdout).toContain('Task task_1699893721 has been marked as complete.');
  expect(p.exists('.gemini/agents/tasks/task_1699893721.done')).toBe(false);
  expect((await p.ok('logs', '3721')).stdout).toContain('their output');
  expect((await p.ok('run', '--wait')).stdout).toContain('their persona');
  expect(p.marks('ran')).toEqual(['task_20250726T183100Z']);
  expect(p.exists('agents')).toBe(false);
});

test('a live PID in it is waited for, and never signalled', async () => {
  const { p, save } = geminiDemo();
  const pid = otherTool();
  for (const id of ['awaited', 'cancelled']) save(id, { status: 'running', pid });
  await p.ok('run');
  expect((await p.ok('cancel', 'cancelled')).stderr).toContain('left running');
  await p.ok('stop', '--all');
  expect((await p.json('status', 'awaited')).status).toBe('running');

  const waiting = p.ok('wait', 'awaited');
  p.write('.gemini/agents/tasks/awaited.done', '');
  await waiting;
  expect(isRunning(pid)).toBe(true);
  expect(p.marks('ran')).toEqual([]);
});
