import { expect, test } from 'vitest';
import { vendorProject } from './project.ts';

test('a conversation passes between the real CLIs, and a writing turn edits the project', async () => {
  const p = await vendorProject();
  p.model.claude.script({ text: 'Use a ring buffer.' }, { limitUntil: Date.now() + 7_200_000 });
  p.model.codex.script({ text: 'I agree with that.' });
  p.model.gemini.script({ write: 'ring.txt', content: 'ring\n' }, { text: 'Wrote it.' });

  const { stdout, stderr } = await p.ok('chat', { input: 'how?\nis that right?\nui: write it\n' });

  expect(stdout).toMatch(
    /^claude .*\nUse a ring buffer\.\nclaude .*\ncodex .*\nI agree with that\.\ngemini \(may edit/,
  );
  expect(stdout).toMatch(/\nWrote it\.$/);
  expect(stderr).toMatch(/claude hit its quota .*; codex takes over/);
  expect(p.model.gemini.requests[0].text).toMatch(/claude answered.*ring buffer.*codex answered.*I agree/s);
  expect(p.git('status', '--porcelain')).toBe('?? ring.txt');
});

test('each CLI’s own status command says whether it is logged in', async () => {
  const p = await vendorProject();
  // Claude keeps its invented subscription token, and Codex's key is now withheld.
  p.configure({});
  const { clis } = await p.json('setup');
  const states = Object.fromEntries(clis.map(({ name, state }) => [name, state]));
  expect(states).toMatchObject({ claude: 'logged in', codex: 'not logged in', gemini: 'unknown' });
});
