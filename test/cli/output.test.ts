import { expect, test } from 'vitest';
import { createProject } from '../support/project.ts';

function withList(length, words) {
  const p = createProject({ providers: { a: 'echo done' } });
  const prompts = Array.from({ length }, (_, n) => `é${n} ${'wörd '.repeat(words)}end`);
  p.write('list.md', prompts.map((prompt) => `- ${prompt}\n`).join(''));
  return { p, prompts };
}

test.each([
  ['blocks', ''],
  // Opening the streams is what leaves a pipe that way, as a parent that shares it may have done.
  ['does not block', 'process.stdout; process.stderr;'],
])('start prints everything, in order, into a full pipe that %s', async (_, preload) => {
  const { p, prompts } = withList(400, 1000);
  p.write('../preload.cjs', preload);
  const env = { NODE_OPTIONS: `--require ${p.file('../preload.cjs')}` };
  const { stdout, stderr } = await p.ok('start', '--from', 'list.md', '--json', { env });
  const tasks = JSON.parse(stdout);
  expect(tasks.map(({ prompt }) => prompt)).toEqual(prompts);
  expect(stderr.match(/task_\w+/g)).toEqual(tasks.map(({ taskId }) => taskId));
});

test('start queues its tasks, and ends quietly, when nobody reads its output', async () => {
  const { p } = withList(3, 1);
  const running = p.agents('start', '--from', 'list.md', { all: false, buffer: { stdout: false } });
  running.stdout.destroy();
  const { exitCode, stderr } = await running;
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: expect.not.stringContaining('EPIPE') });
  expect((await p.json('status')).tasks).toHaveLength(3);
});
