import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { discover } from '../../src/config/discover.ts';
import { createProject, temporaryFolder } from '../support/project.ts';

test.each([
  ['nothing, in a repository', ['.git/HEAD'], 'agents'],
  ['nothing, outside git', [], 'src/deep/agents'],
  ['our tasks', ['.git/HEAD', 'agents/tasks/t.json'], 'agents'],
  ['a nearer directory', ['.git/HEAD', 'agents/tasks/t.json', 'src/.agents/tasks/t.json'], 'src/.agents'],
  ["a fresh clone's settings", ['.git/HEAD', 'agents/config.toml:verify = "x"', 'agents/README.md'], 'agents'],
  ["a fresh clone's agent", ['.git/HEAD', '.agents/mine.toml:\ufeffinstructions = "x"', 'agents/main.py'], '.agents'],
  [
    "the project's own source",
    ['.git/HEAD', 'agents/main.py', 'agents/tasks/job.py', 'agents/config.toml:model = "x"'],
    '.agents',
  ],
  ["Gemini CLI's own sub-agents", ['.git/HEAD', '.gemini/agents/helper.md'], 'agents'],
  ['a directory of the Gemini demo', ['.git/HEAD', '.gemini/agents/tasks/.gitkeep'], '.gemini/agents'],
  ['one above the git root', ['src/.git/HEAD', 'agents/tasks/t.json'], 'src/agents'],
])('with %s', (_name, files, expected) => {
  const root = temporaryFolder();
  fs.mkdirSync(path.join(root, 'src/deep'), { recursive: true });
  for (const [name, text = ''] of files.map((file) => file.split(':'))) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
  expect(discover('', path.join(root, 'src/deep')).root).toBe(path.join(root, expected));
});

test("empty folders that a vendor's sandbox left above the project mean nothing", async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  for (const name of ['.git', '.agents']) fs.mkdirSync(path.join(p.root, name));
  await p.ok('start', 'a', 'x', '--wait');
  expect(fs.readdirSync(p.path)).toEqual(['agents']);
});

test('--dir beats AGENTS_DIR, and reading creates nothing', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  expect(await p.json('status')).toEqual({ daemon: null, tasks: [], problems: [] });
  for (const command of ['type', 'providers', 'report', 'stop', 'prune']) await p.ok(command);
  expect(fs.readdirSync(p.path)).toEqual([]);

  await p.ok('start', 'a', 'x', '--dir', 'flag', { env: { AGENTS_DIR: 'variable' } });
  expect(fs.readdirSync(p.path)).toEqual(['flag']);
  await p.ok('start', 'a', 'x', { env: { AGENTS_DIR: 'variable' } });
  expect(fs.readdirSync(p.path).sort()).toEqual(['flag', 'variable']);
});

test("when agents/ is the project's own, it says that it uses .agents/, and git status stays clean", async () => {
  const p = createProject({ git: true, providers: { a: 'echo x > x; echo done' } });
  p.commit({ 'agents/main.py': '' });
  expect((await p.ok('start', 'a', 'x', '--wait')).stderr).toContain('.agents/');
  expect(p.git('status', '--porcelain')).toBe('');
});
