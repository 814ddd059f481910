import { expect, test } from 'vitest';
import { complete, createRepository, filesOn, plan, rewrite } from '../support/branches.ts';
import { isRunning } from '../support/project.ts';
import { withSlowFiles } from '../support/slow-git.ts';

const ENDS = [
  ['is killed', (p) => p.killDaemon()],
  ['is stopped', (p) => p.ok('stop')],
];

test.each(ENDS)('no git that was making a worktree when the daemon %s acts behind the next', async (_name, end) => {
  const p = createRepository();
  // The user works in tmux, and what runs in a window of that is otherwise spared.
  p.env.TMUX = `${p.root}/socket,1,0`;
  const holdNextCheckout = withSlowFiles(p);
  p.commit({ 'big.slow': 'content\n' });
  plan(p, { t: 'touch first; mark began; pause go; touch second' });
  holdNextCheckout();
  const run = p.agents('run');
  const [filter] = await p.marked('filter');
  run.kill();
  await run;
  await end(p);

  await p.ok('run');
  await p.marked('began');
  expect.soft(isRunning(filter)).toBe(false);
  p.release('filter');
  await expect.poll(() => p.processes().length).toBeLessThanOrEqual(4);
  p.release('go');
  await p.reaches('t', 'complete');
  expect(filesOn(p, 'agents/t')).toEqual(['.gitattributes', 'README.md', 'big.slow', 'first', 'second']);
});

test("a daemon that is killed while it brings a worktree up to date leaves the task's diff its own", async () => {
  const p = createRepository();
  const holdNextCheckout = withSlowFiles(p);
  await complete(p, { parent: 'touch old', t: { script: 'touch x', after: ['parent'] } });
  await p.ok('open', 't');
  await p.ok('discard', 'parent');
  p.commit({ a: 'new\n', 'big.slow': 'content\n' });
  rewrite(p, 't', '');
  await p.ok('run');
  holdNextCheckout();
  await p.ok('revise', 't');
  await p.marked('filter');
  await p.killDaemon();

  await p.ok('wait', 't');
  expect(filesOn(p, 'agents/t')).toEqual(['.gitattributes', 'README.md', 'a', 'big.slow', 'x']);
  expect((await p.ok('diff', 't', '--stat')).stdout).toMatch(/^ x .*\n 1 file changed/);
});
