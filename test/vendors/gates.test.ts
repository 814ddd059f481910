import { expect, test } from 'vitest';
import { vendorProject } from './project.ts';

test("Codex's work is repaired after a failed verify, and then reviewed by Claude", async () => {
  const p = await vendorProject();
  p.commit({
    'sum.txt': '4\n',
    'check.sh': 'grep -qx 4 sum.txt || { echo "wanted 4, got $(cat sum.txt)"; exit 1; }\n',
  });
  p.model.codex.script(
    { shell: 'echo 5 > sum.txt; echo "two and two" > why.txt' },
    { text: 'Added them up.' },
    { shell: 'echo 4 > sum.txt' },
    { text: 'Corrected the sum.' },
  );
  p.model.claude.script({ write: 'review.txt', content: 'x\n' }, { text: 'It adds up.\n\nVERDICT: APPROVED' });
  const task = await p.work('codex,claude', { flags: ['--verify', 'sh check.sh', '--review'] });

  // The second verify is on the base commit.
  expect(p.story(task.taskId)).toEqual([
    'codex ok',
    'verify error',
    'verify ok',
    'codex ok',
    'verify ok',
    'claude approved',
  ]);
  expect(task).toMatchObject({ status: 'complete', result: 'Corrected the sum.' });
  expect(p.model.codex.requests[2].text).toContain('wanted 4, got 5');
  expect(task.attempts[3]).toMatchObject({ resumed: true, tokens: task.attempts[0].tokens });
  expect(p.model.claude.requests[0].text).toContain('+two and two');
  expect(p.filesOn(task)).toEqual(['README.md', 'check.sh', 'sum.txt', 'why.txt']);
});
