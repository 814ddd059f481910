import { expect, onTestFinished, test } from 'vitest';
import { createProject } from '../support/project.ts';

function watch(p, env = {}) {
  const child = p.agents('status', '--watch', { env });
  onTestFinished(async () => {
    child.kill();
    await child;
  });
  let output = '';
  child.stdout.on('data', (data) => {
    output += data;
  });
  return { child, output: () => output };
}

test('status --watch follows a hand-off within 80 columns, and ends on Ctrl-C', async () => {
  const p = createProject({ git: true, providers: { a: 'pause a; limit', b: 'pause b; echo x > x; echo done' } });
  const { child, output } = watch(p);
  await expect.poll(output).toContain('No tasks');
  await p.start(`\x1b[31m${'a long prompt '.repeat(20)}`);
  await expect.poll(output).toMatch(/Waiting \(1\).*waits for `agents run`/s);
  await p.ok('run');
  await expect.poll(output).toMatch(/Running \(1\)\n.*\n {2}a · /);
  p.release('a');
  await expect.poll(output).toMatch(/a +resting until .* back in /);
  p.release('b');
  await expect.poll(output).toMatch(/Ready to merge \(1\)\n.*\n {2}a → b · 1 file \+1 -0/);
  expect(
    output()
      .split('\n')
      .filter((line) => line.length > 80 || line.includes('\x1b')),
  ).toEqual([]);
  child.kill('SIGINT');
  expect((await child).exitCode).toBe(0);
});

test('on a terminal it redraws in place, fits the height, and gives the screen back', async () => {
  const p = createProject({ providers: { a: 'true' } });
  for (let index = 0; index < 30; index++) p.queue(`t${index}`);
  p.write(
    '../screen.cjs',
    'Object.assign(process.stdout, { isTTY: true, rows: 16, columns: 80, hasColors: () => false });',
  );
  const { child, output } = watch(p, { NODE_OPTIONS: `--require ${p.file('../screen.cjs')}` });
  const frames = () => output().split('\x1b[H').slice(1);
  await expect.poll(() => frames().length).toBeGreaterThan(1);
  expect(frames()[0]).toMatch(/Waiting \(30, \d+ not shown\)/);
  expect(frames()[0].split('\n').length).toBeLessThanOrEqual(16);
  child.kill('SIGINT');
  expect((await child).stdout.endsWith('\x1b[?25h\x1b[?1049l')).toBe(true);
});

test('--watch takes no id', async () => {
  const result = await createProject().agents('status', 'k3f9', '--watch');
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('agents logs <id> -f') });
});
