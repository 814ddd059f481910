import path from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../../support/project.ts';

test('Grok is asked about trust once, again when its list changes, and always before it is started', async () => {
  const p = createProject({ git: true, providers: { next: 'echo done' } });
  p.commit({ '.mcp.json': '{}' });
  const trusts = (projectTrusted) => p.write('../answer', JSON.stringify({ projectTrusted }));
  p.program('grok', 'case "$*" in *inspect*) mark asked x; cat "$TEST_ROOT/answer";; *) mark ran;; esac');
  const state = async () => (await p.json('providers')).find(({ name }) => name === 'grok').state;

  trusts(true);
  expect(await state()).toBe('missing');
  await p.ok('status');
  await p.ok('type');
  expect(p.marks('asked')).toHaveLength(1);

  trusts(false);
  p.write(path.join(p.home, '.grok/trusted_folders.toml'), '');
  expect(await state()).toBe('up');

  trusts(true);
  const task = await p.json('start', 'coder-agent', 'x', '--chain', 'grok,next', '--wait');
  expect(task.attempts[0].reason).toContain('you trust this project in Grok');
  expect(p.marks('ran')).toEqual([]);
});
