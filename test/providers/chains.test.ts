// Who is in a default chain, and so who can be billed.
import { expect, test } from 'vitest';
import { startModelApi } from '../support/model-api/server.ts';
import { createProject } from '../support/project.ts';

async function withApis(options) {
  const server = await startModelApi();
  for (const format of ['anthropic', 'chat', 'gemini']) server[format].script({ text: `from ${format}` });
  const p = createProject(typeof options === 'function' ? options(server.url) : options);
  const host = server.url.replace('http://', '');
  Object.assign(p.env, {
    ANTHROPIC_BASE_URL: server.url,
    OPENAI_BASE_URL: `${server.url}/v1/`,
    GOOGLE_GEMINI_BASE_URL: server.url,
    OLLAMA_HOST: host,
  });
  return { p, server };
}

const chain = async (p) => (await p.json('type')).find(({ name }) => name === 'coder-agent').chain.slice(3);
const KEYS = { ANTHROPIC_API_KEY: 'invented-anthropic', OPENAI_API_KEY: 'invented-openai' };

test('an API and a model can be named with no settings', async () => {
  const { p, server } = await withApis({});
  Object.assign(p.env, KEYS);
  for (const entry of ['ollama:qwen2.5-coder:14b', 'openai:big', 'anthropic:small'])
    await p.ok('start', entry, 'x', '--wait');
  expect(server.chat.requests.map(({ model, headers }) => [model, headers.authorization])).toEqual([
    ['qwen2.5-coder:14b', undefined],
    ['big', 'Bearer invented-openai'],
  ]);
  expect(server.anthropic.requests).toMatchObject([{ model: 'small', headers: { 'x-api-key': 'invented-anthropic' } }]);
});

test('a paid API joins a default chain only when nothing is installed, and a free one always', async () => {
  const apis = {
    router: { api: 'openai', base_url: 'https://example.com/v1', api_key_env: 'ROUTER_KEY', model: 'm' },
    local: { api: 'ollama', model: 'm' },
  };
  const { p } = await withApis({ providers: { a: 'limit', ...apis } });
  Object.assign(p.env, KEYS, { ROUTER_KEY: 'invented-router' });
  expect(await chain(p)).toEqual(['a', 'local']);
  p.configure({ providers: apis });
  expect(await chain(p)).toEqual(['router', 'anthropic', 'openai', 'local']);
  p.configure({});
  expect((await p.ok('start', 'coder-agent', 'x')).stderr).toContain('billed to ANTHROPIC_API_KEY');
});

test('run --ollama is the last resort of default chains, and of no written one', async () => {
  const { p } = await withApis({ providers: { a: 'limit' } });
  p.queue('t');
  p.queue('exact', { chain: 'a', after: 't' });
  await p.ok('run', '--ollama', 'qwen:7b');
  expect((await p.reaches('t', 'complete')).attempts).toMatchObject([
    { outcome: 'quota' },
    { provider: 'ollama', model: 'qwen:7b' },
  ]);
  expect((await p.ok('status')).stdout).toMatch(/a is resting.*--ollama qwen:7b/s);
});

test('mode = "api" switches a vendor to its API, which does not share the rest of its subscription', async () => {
  const { p } = await withApis({});
  await p.ok('providers', 'down', 'gemini');
  p.configure({ providers: { gemini: { mode: 'API' } } });
  p.env.GEMINI_API_KEY = 'invented-gemini';
  expect(await p.json('start', 'docs-agent', 'x', '--wait')).toMatchObject({
    result: 'from gemini',
    attempts: [{ provider: 'gemini', api: 'google' }],
  });
});

test("a project's .env gives a key to its provider alone, and never an address", async () => {
  const { p, server } = await withApis((url) => ({
    git: true,
    providers: { a: 'env > "$TEST_ROOT/env"; limit', mine: { api: 'openai', model: 'm', base_url: url } },
    settings: { copy: ['.env'] },
  }));
  p.write(
    '.env',
    '\ufeffexport OPENAI_API_KEY="invented-openai" # mine\r\nOPENAI_BASE_URL=http://127.0.0.1:1\r\nOTHER=1\r\n',
  );
  await p.start('x', '--chain', 'a,openai');
  await p.start('y', '--chain', 'mine');
  expect((await p.ok('run', '--wait', '--parallel', '1')).stderr).toContain(
    'hands OPENAI_API_KEY (in .env) to every agent',
  );
  expect(server.chat.requests.map(({ headers }) => headers.authorization)).toEqual([
    'Bearer invented-openai',
    undefined,
  ]);
  expect(p.read('../env')).not.toMatch(/invented|OTHER/);
});

test('a missing key is named, the task moves on, and the key is taken up once it is there', async () => {
  const { p } = await withApis({ providers: { a: 'echo done' } });
  const { stderr } = await p.ok('start', 'coder-agent', 'x', '--chain', 'openai:m,a', '--wait');
  expect(stderr).toContain('openai will be passed over: OPENAI_API_KEY is not set');
  p.queue('t', { chain: 'openai:m' });
  expect(await p.agents('run', '--wait')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('OPENAI_API_KEY is not set'),
  });
  p.write('../home/.config/nightq/.env', 'OPENAI_API_KEY=invented-openai');
  await p.reaches('t', 'complete');
});

test("a running daemon's own keys and addresses count, and a caller with others is told", async () => {
  const { p, server } = await withApis({});
  await p.ok('run');
  expect(await p.agents('start', 'openai:m', 'x', '--wait', { env: KEYS })).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('daemon was started without OPENAI_API_KEY'),
  });
  expect(await p.agents('start', 'ollama:m', 'x', { env: { OLLAMA_HOST: `${server.url}/other` } })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('another OLLAMA_HOST'),
  });
  expect(await p.agents('start', 'ollama', 'x')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('needs a model'),
  });
  expect(server.chat.requests).toEqual([]);
});

test.each([
  [{ mine: { api: 'openai', api_key_env: 'sk-invented-key' } }, 'and not the key'],
  [{ mine: { api: 'openai', base_url: 'localhost:8000' } }, 'must be an address'],
  [{ mine: { api: 'opnai' } }, "Did you mean 'openai'?"],
  [{ mine: { api: 'openai', command: ['sh'] } }, 'both a command and an API'],
  [{ claude: { base_url: 'https://example.com' } }, 'Add mode = "api"'],
])('refuses %j', async (providers, message) => {
  const { exitCode, stderr } = await createProject({ providers }).agents('providers');
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain('sk-invented');
});
