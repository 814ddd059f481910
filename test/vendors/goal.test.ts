import { expect, test } from 'vitest';
import { vendorProject } from './project.ts';

const HOUR = 3_600_000;

test('a goal ends in one passing branch, though its first orchestrator and one worker are limited', async () => {
  const p = await vendorProject();
  p.commit({ 'check.sh': 'cat serializer.txt button.txt guide.txt\n' });
  const task = (id, skill, after) => ({ id, title: `write ${id}`, prompt: `WRITE ${id}.txt`, skill, after });
  const tasks = [
    task('serializer', 'code', []),
    task('button', 'code', ['serializer']),
    task('guide', 'docs', ['serializer', 'button']),
  ];
  p.model.claude.script({ limitUntil: Date.now() + 3 * HOUR });
  p.model.codex.script(
    { text: `Here is the plan.\n\n\`\`\`json\n${JSON.stringify({ tasks })}\n\`\`\`` },
    { shell: 'echo codex > serializer.txt' },
    { text: 'Wrote the serializer.' },
    { shell: 'echo codex > half.txt' },
    { limitUntil: Date.now() + 2 * HOUR },
  );
  p.model.gemini.script(
    { write: 'button.txt', content: 'gemini\n' },
    { text: 'Wrote the button.' },
    { write: 'guide.txt', content: 'gemini\n' },
    { text: 'Wrote the guide.' },
  );

  const goal = await p.json(
    'plan',
    'add CSV export',
    '--chain',
    'gemini,codex,claude',
    '--verify',
    'sh check.sh',
    '--wait',
  );
  const holders = (step) => p.story(`${goal.taskId}.${step}`).filter((attempt) => !attempt.startsWith('verify'));
  expect(['plan', '1-serializer', '2-button', '3-guide'].map(holders)).toEqual([
    ['claude quota', 'codex ok'],
    ['codex ok'],
    ['codex quota', 'gemini ok'],
    ['gemini ok'],
  ]);
  expect(p.filesOn(goal)).toEqual(['README.md', 'button.txt', 'check.sh', 'guide.txt', 'half.txt', 'serializer.txt']);
  expect((await p.json('report')).tasks).toMatchObject([{ group: 'ready', verify: 'passed' }]);
  expect(p.git('branch', '--list', 'agents/*').trim()).toBe(goal.branch);
});
