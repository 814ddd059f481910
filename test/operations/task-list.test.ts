import fs from 'node:fs';
import { expect, test } from 'vitest';
import { promptsIn } from '../../src/operations/task-list.ts';
import { createProject } from '../support/project.ts';

test.each([
  '- one\n- two',
  '# Tonight\r\n\r\nSome words.\r\n\r\n* one\r\n\r\n## Later\r\n+ two  \r\n\r\nThe end.\r\n',
  'Left to do:\n7. one\n8) two\n',
  '- [ ] one\n- [x] done\n  - and its detail\n- [X] done\n- [-] dropped\n- ~~dropped~~\n- [] two\n-\n- [ ]\n',
  'Tonight:\n\n    - one\n    - two\n',
  '\t-\tone\n\t-\ttwo\n',
  '• one\n•\ttwo\n',
  '- one\n-two\n',
  '\x1b[32m- one\x1b[0m\n- two\n',
  '1.one\n2.\u00a0two\n',
  '- one\n\n* * *\n\n- two\n---\n',
  '---\ntags:\n  - work\n---\n- one\n- two\n',
  '- one\n\n<!--\n- hidden\n-->\n\n```\n- code\n```\n\n> - quoted\n\n- two\n',
])('%j holds two tasks', (text) => {
  expect(promptsIn(text, 'tasks.md')).toEqual(['one', 'two']);
});

test.each([
  ['- one\n  - detail\n    - finer\n- two', 'one\n- detail\n  - finer'],
  ['1. one\n  - detail\n2. two', 'one\n- detail'],
  ['- one\n\t- detail\n- two', 'one\n- detail'],
  ['- one, and\nmore\n- two', 'one, and\nmore'],
  ['- one\n\n  ```\n  • as it is\n  ```\n- two', 'one\n\n```\n• as it is\n```'],
  ['- ~~old~~ new\n- two', '~~old~~ new'],
  ['- **one**\n  --force is wrong\n- two', '**one**\n--force is wrong'],
])('%j keeps all that belongs to an item', (text, first) => {
  expect(promptsIn(text, 'tasks.md')).toEqual([first, 'two']);
});

test('start --from queues them in order with the same flags, from a file or stdin', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  p.write('tasks.md', '\ufeff- café\r\n- two\r\n');
  await p.ok('start', '--from', 'tasks.md', '--verify', 'true');
  await p.ok('start', 'docs-agent', '--from', '-', { input: '- three\n' });
  expect((await p.json('status')).tasks).toMatchObject([
    { prompt: 'café', agent: 'coder-agent', verify: 'true' },
    { prompt: 'two', verify: 'true' },
    { prompt: 'three', agent: 'docs-agent' },
  ]);
});

test('start --from queues all or none', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  const files = {
    'no open list items': '- [x] done\n\nProse.',
    'over the limit': `- fine\n- ${'x'.repeat(5_000_000)}\n`,
    'not UTF-8': Buffer.from('- fine\n- café\n', 'latin1'),
  };
  for (const [message, content] of Object.entries(files)) {
    p.write('tasks.md', content);
    expect(await p.agents('start', '--from', 'tasks.md')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(message),
    });
  }
  expect(fs.readdirSync(p.path)).toEqual(['tasks.md']);
});
