import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Fence, Forbidden } from '../../../src/providers/api/fence.ts';
import { fileTools } from '../../../src/providers/api/tools.ts';
import { createProject } from '../../support/project.ts';

function tools(workspace = '.') {
  const p = createProject();
  for (const name of [
    'src/a.txt',
    '.git/config',
    'sub/.git',
    '.env',
    '.env.example',
    'agents/tasks/t.json',
    'agents/workspace/t/own.txt',
    '../secret',
    '../allowed/b.txt',
  ])
    p.write(name, `text of ${name}\n`);
  for (const [name, target] of Object.entries({
    out: '..',
    leak: '../secret',
    dangling: '../new',
    hooks: '.git',
    inner: 'src',
  }))
    fs.symlinkSync(target, p.file(name));
  const before = process.cwd();
  process.chdir(p.file(workspace));
  onTestFinished(() => process.chdir(before));
  const all = fileTools(
    new Fence({ roots: [p.file(workspace), p.file('../allowed')], stateDirectory: p.file('agents') }),
    true,
  );
  return { p, call: (name, input) => all[name].execute(input) };
}

test.each([
  '../secret',
  '../project2/x',
  '/etc/hostname',
  'out/secret',
  'out/new/x',
  'leak',
  'dangling',
  'dangling/x',
  '.git/config',
  '.GIT/hooks/x',
  'sub/.git',
  'hooks/x',
  '.env',
  'src/.env.local',
  'agents/tasks/new.json',
  'agents/config.toml',
])('no tool reaches %s', (path) => {
  const { call } = tools();
  for (const name of ['list_files', 'search_files', 'read_file', 'write_file', 'edit_file'])
    expect(() => call(name, { path, pattern: '.', content: 'x', old_text: 'text', new_text: 'x' }), name).toThrow(
      Forbidden,
    );
});

test('listing and searching show only what may be read', () => {
  const { call } = tools();
  expect(call('list_files', {})).toBe('.env.example\nsrc/a.txt\n');
  expect(call('search_files', { pattern: 'TEXT of [^.]' })).toBe('src/a.txt:1: text of src/a.txt\n');
  expect(call('read_file', { path: 'inner/a.txt' })).toContain('src/a.txt');
  expect(call('read_file', { path: '../allowed/b.txt' })).toContain('b.txt');
});

test("a task's own workspace is open, though it is in the state directory", () => {
  const { p, call } = tools('agents/workspace/t');
  call('write_file', { path: 'new/file.txt', content: 'x' });
  expect(p.read('agents/workspace/t/new/file.txt')).toBe('x');
  expect(() => call('read_file', { path: '../../tasks/t.json' })).toThrow(Forbidden);
});

test("an edit keeps a file's line endings and mark, and must be unambiguous", () => {
  const { p, call } = tools();
  p.write('w.txt', '\ufeffone\r\ntwo\r\ntwo\r\n');
  expect(() => call('edit_file', { path: 'w.txt', old_text: 'two', new_text: 'x' })).toThrow('2 times');
  call('edit_file', { path: 'w.txt', old_text: 'one\ntwo', new_text: '$& 1\n2' });
  expect(p.read('w.txt')).toBe('\ufeff$& 1\r\n2\r\ntwo\r\n');
});

test('a long file is read in parts that join up', () => {
  const { p, call } = tools();
  const text = Array.from({ length: 5000 }, (_, n) => `line ${n}`).join('\n');
  p.write('long.txt', text);
  const [, first, next] = call('read_file', { path: 'long.txt' }).match(
    /^(.*\n)\[Cut here\. Go on with from_line (\d+)\.\]$/s,
  );
  expect(first + call('read_file', { path: 'long.txt', from_line: Number(next) })).toBe(text);
});
