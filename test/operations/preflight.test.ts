import { expect, test } from 'vitest';
import { createRepository } from '../support/branches.ts';

/** The warnings of `run`, with one task queued for later. */
async function warnings(p, fields = {}) {
  p.queue('t', { at: '2999-01-01T00:00:00Z', ...fields });
  const { stderr } = await p.ok('run', '--once');
  return stderr.split('\n').filter((line) => line.startsWith('Warning: '));
}

test.each([
  [{ 'package.json': '{"scripts": {"test": "vitest"}}', 'package-lock.json': '' }, 'npm ci', 'npm test'],
  [{ 'package.json': '{"scripts": {"test": "echo no test specified"}}' }, 'npm install', '<your test command>'],
  [{ 'uv.lock': '', '.gitmodules': '' }, 'git submodule update --init --recursive && uv sync', 'uv run pytest'],
])('run suggests setup and verify from %j', async (files, setup, verify) => {
  const p = createRepository();
  p.commit(files);
  expect(await warnings(p)).toEqual([
    expect.stringContaining(`In agents/config.toml: setup = "${setup}"`),
    expect.stringContaining(`In agents/config.toml: verify = "${verify}"`),
  ]);
});

test('it is silent for readers, and once both are set or switched off', async () => {
  const p = createRepository();
  p.commit({ 'package.json': 'not JSON' });
  expect(await warnings(p, { agent: 'reviewer-agent' })).toEqual([]);
  p.write('agents/config.toml', 'setup = ""');
  expect(await warnings(p, { verify: 'true' })).toEqual([]);
});

test('it names a file that copy will not find, and the providers of the queue that are down', async () => {
  const p = createRepository({ providers: { a: 'true', b: 'true' }, settings: { verify: 'true', copy: ['.env*'] } });
  for (const name of ['a', 'b']) await p.ok('providers', 'down', name);
  expect(await warnings(p, { chain: 'a' })).toEqual([
    expect.stringContaining('The copy setting names .env*'),
    expect.stringMatching(/a is down .* agents providers up a/),
  ]);
});

test.runIf(process.platform === 'linux')('it names a provider that has no sandbox here', async () => {
  const p = createRepository({ providers: {}, settings: { verify: 'true' } });
  p.program('claude', 'exit 1');
  expect(await warnings(p)).toEqual([expect.stringContaining('claude has no sandbox here')]);
});
