import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Directory } from '../../src/state/directory.ts';
import { readTask } from '../../src/state/task-file.ts';
import { TaskStore } from '../../src/state/task-store.ts';
import { temporaryFolder } from '../support/project.ts';

function directoryWith(files) {
  const dir = new Directory(path.join(temporaryFolder(), 'agents'));
  dir.create();
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(dir.path('tasks', name), content);
  return dir;
}

const read = (content) => readTask(directoryWith({ 't.json': content }), 't');
const CLEAN = {
  prompt: 'café',
  status: 'pending',
  agent: 'docs-agent',
  chain: ['codex', 'claude:Opus'],
  after: ['p'],
  createdAt: '2026-01-01T00:00:00Z',
};
const saved = (fields) => JSON.stringify({ ...CLEAN, ...fields }, null, 2);

test.each([
  ['a BOM', `\ufeff${saved()}`],
  ['CRLF', saved().replaceAll('\n', '\r\n')],
  ['other letter case', saved({ status: 'Pending', agent: ' Docs-Agent', chain: ['CODEX', 'Claude:Opus'] })],
  ['text for a list', saved({ chain: 'codex, claude:Opus', after: 'p' })],
  ['nulls', saved({ pid: null, result: null })],
  ['another id inside', saved({ taskId: 'other' })],
])('a task with %s reads as the clean one does', (_name, content) => {
  expect(read(content)).toEqual(read(saved()));
});

test('a prompt alone is a task', () => {
  expect(read('{"prompt": "x"}')).toMatchObject({
    taskId: 't',
    status: 'pending',
    agent: 'coder-agent',
    createdAt: expect.any(String),
  });
});

test.each([
  ['', 't.json: empty'],
  ['{\n"prompt": "x",\n}', 't.json:3: not valid JSON'],
  ['{\n“prompt”: “x”}', /t\.json:2: .*straight quotes/],
  ['[]', 'the file must be a set of named values'],
  ['{"promt": "x"}', "'prompt' is missing"],
  ['{"prompt": " "}', "'prompt' is empty"],
  ['{"prompt": "x",\n"status": "pendng"}', /t\.json:2: 'status' .*Did you mean 'pending'/],
  ['{"prompt": "x",\n\n"hold": "yes"}', "t.json:3: 'hold' must be true or false"],
  ['{"prompt": "x", "at": "tonight"}', "'at' must be a time"],
  ['{"version": 2, "goal": "x"}', 'newer nightq'],
  [Buffer.from('\ufeff{"prompt": "x"}', 'utf16le'), 'Save it as UTF-8'],
  [Buffer.from('{"prompt": "café"}', 'latin1'), 'Save it as UTF-8'],
])('names the cause for %j', (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test('refuses a prompt over 4 MB, and a file over 8 MB', () => {
  const MB = 1024 * 1024;
  expect(read(saved({ prompt: 'x'.repeat(4 * MB) })).prompt).toHaveLength(4 * MB);
  expect(() => read(saved({ prompt: 'x'.repeat(4 * MB + 1) }))).toThrow('4 MB');
  expect(() => read(saved({ extra: 'x'.repeat(8 * MB) }))).toThrow('8 MB');
});

test("editors' droppings are neither tasks nor problems", () => {
  const names = [
    't.json',
    't.json~',
    '.t.json.swp',
    '#t.json#',
    '.#t.json',
    '._t.json',
    '~$t.json',
    't.json.bak',
    '.DS_Store',
    '4913',
  ];
  const store = new TaskStore(directoryWith(Object.fromEntries(names.map((name) => [name, saved()])))).loadAll();
  expect([store.all().map(({ taskId }) => taskId), store.problems()]).toEqual([['t'], []]);
});
