import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Git } from '../../src/git/git.ts';
import { inspectChange } from '../../src/workspace/inspect.ts';
import { createProject } from '../support/project.ts';

const newKey = () => generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });

function inspected(before, after, secrets = []) {
  const p = createProject({ git: true });
  const from = p.commit({ keep: '', ...before });
  return inspectChange(new Git(p.path), { from, to: p.commit(after) }, secrets);
}

test('a secret is found in any form of file, unless the base holds it already', async () => {
  const [old, fresh] = [newKey(), newKey()];
  const found = await inspected(
    { 'fixture.pem': old, '.env.example': 'KEY=invented-placeholder\n' },
    {
      'copy of it.pem': old,
      'code.js': `const HEADER = '${fresh.split('\n')[0]}\\n' + body; // invented-placeholder\n`,
      'a key.pem': fresh.replaceAll('\n', '\r\n'),
      'account.json': JSON.stringify({ key: fresh }),
      'cache.bin': '\0invented-value-1234\0',
    },
    ['invented-value-1234', 'invented-placeholder'],
  );
  expect(found.secrets).toEqual(['a key.pem', 'account.json', 'cache.bin']);
});

test.each([
  [
    'package.json',
    '{"dependencies": {"a": "1", "b": "1"}}',
    '{"version": "2", "dependencies": {"b": "2"}, "devDependencies": {"c": "1"}}',
  ],
  ['requirements.txt', 'a==1\nb==1 # why\n', '# c is new\nb==2\nc\n'],
  [
    'pyproject.toml',
    '[project]\ndependencies = ["a", "b>=1"]',
    '[project]\ndependencies = ["b>=2"]\n[dependency-groups]\ndev = ["c"]',
  ],
  [
    'Cargo.toml',
    '[dependencies]\na = "1"\nb = "1"',
    '[dependencies]\nb = { version = "2" }\n[dev-dependencies]\nc = "1"',
  ],
  ['Gemfile', "gem 'a'\ngem 'b', '1'", "gem 'b', '2'\ngem 'c'"],
  [
    'package-lock.json',
    '{"packages": {"node_modules/a": {}, "node_modules/b": {"version": "1"}}}',
    '{"packages": {"node_modules/b": {"version": "2"}, "node_modules/c": {}}}',
  ],
])('the packages in %s are named', async (file, before, after) => {
  expect((await inspected({ [file]: before }, { [file]: after })).packages).toEqual([
    'changed b',
    'added c',
    'removed a',
  ]);
});

test("Go's modules are named, and a manifest that cannot be read or changes none names none", async () => {
  const module = (more) => `module example.com/m\n\ngo 1.19\n\nrequire (\n\texample.com/a v1.0.0\n${more})\n`;
  expect(
    (await inspected({ 'go.mod': module('') }, { 'go.mod': module('\texample.com/b v2.0.0 // indirect\n') })).packages,
  ).toEqual(['added example.com/b']);
  for (const text of ['{"version": "2"}', '{'])
    expect(await inspected({ 'package.json': '{}' }, { 'package.json': text })).toMatchObject({
      manifests: ['package.json'],
      packages: undefined,
    });
});

test('a link is outside if it, or a chain of them, leaves the repository', async () => {
  const p = createProject({ git: true });
  const from = p.commit({ 'src/a': '', 'was-large': Buffer.alloc(11_000_000) });
  const links = {
    'src/inner': '../README.md',
    'src/top': '..',
    chain: 'src/top/..',
    home: p.home,
    up: '../x',
    hooks: '.git/hooks',
  };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, p.file(name));
  p.git('add', '.');
  const to = p.commit({ large: Buffer.alloc(11_000_000, 'x'), 'was-large': Buffer.alloc(11_000_001) });
  expect(await inspectChange(new Git(p.path), { from, to }, [])).toMatchObject({
    links: ['chain', 'home', 'hooks', 'up'],
    large: ['large'],
  });
});
