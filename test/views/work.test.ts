import fs from 'node:fs';
import { expect, test } from 'vitest';
import { complete, createRepository, plan, refused } from '../support/branches.ts';

test('diff in a pipe is a patch that git can apply', async () => {
  const p = createRepository();
  await complete(p, { t: "printf '\\0\\1' > binary; printf 'caf\\351\\n' > latin; printf 'one\\r\\n' > windows" });
  const { stdout } = await p.ok('diff', 't', { encoding: 'buffer', stripFinalNewline: false });
  p.write('../t.patch', stdout);
  p.git('apply', '--index', '../t.patch');
  expect(p.git('diff', '--cached', 'agents/t')).toBe('');
  expect(fs.readFileSync(p.file('latin'), 'latin1')).toBe('café\n');
});

test("diff leaves out the base's later commits, also when the agent has merged them in", async () => {
  const p = createRepository();
  plan(p, { t: 'mark began; pause moved; git merge -q --no-ff --no-commit main; echo x > x', idle: '' });
  const run = p.ok('wait', 't', 'idle');
  await p.marked('began');
  p.commit({ later: 'later\n' });
  p.release('moved');
  await run;
  expect(await p.json('diff', 't', '--stat')).toEqual({
    taskId: 't',
    branch: 'agents/t',
    diff: ' x | 1 +\n 1 file changed, 1 insertion(+)',
  });
  expect(await p.ok('diff', 'idle')).toMatchObject({ stdout: '', stderr: 'Task idle has no changes.' });
  plan(p, { waiting: '' });
  expect(await refused(p, 'diff', 'waiting')).toContain('it has not started');
});
