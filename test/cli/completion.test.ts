import { execa } from 'execa';
import { expect, test } from 'vitest';
import { GROUPS } from '../../src/cli/usage.ts';
import { which } from '../../src/process/which.ts';
import { createProject } from '../support/project.ts';

test('bash completes commands, flags, agents, providers and task ids', async () => {
  const p = createProject({ providers: { mine: 'echo done', more: 'echo done' } });
  p.queue('task_20260101T000000Z_k3f9');
  p.queue('$(touch pwned) x');
  const lines = [
    're',
    'providers d',
    'start --wait t',
    'start coder-agent x --rev',
    'start --chain mine,mo',
    'providers up mi',
    'merge task_2 k3',
    'status fa',
    'cancel $',
  ];
  const script = `eval "$(agents completion bash)"; for line; do COMP_WORDS=(agents $line); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _nightq; echo "\${COMPREPLY[*]}"; done`;
  const { stdout } = await execa(which('bash'), ['-c', script, 'bash', ...lines], {
    cwd: p.path,
    env: p.env,
    extendEnv: false,
  });
  expect(stdout.split('\n')).toEqual([
    'retry release report review revise',
    'down',
    'tdd-agent',
    '--review',
    'mine,more',
    'mine',
    'task_20260101T000000Z_k3f9',
    'failed',
    '\\$\\(touch\\ pwned\\)\\ x',
  ]);
  expect(p.exists('pwned')).toBe(false);
});

test('an empty word is completed too', async () => {
  expect((await createProject().ok('complete', '--', 'providers', '')).stdout).toContain('down\nup\nrecover\nsmoke');
});

test('every command has an example of itself, and is in the manual', async () => {
  const manual = createProject().read(new URL('../../docs/commands.md', import.meta.url).pathname);
  for (const { words, example, hidden } of Object.values(GROUPS).flat()) {
    const [name] = words.split(' ');
    expect(example.split(' ')[0]).toBe(name);
    if (!hidden) expect(manual).toMatch(new RegExp(`\`(agents )?${name}[ \`]`));
  }
});
