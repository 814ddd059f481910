// The MCP server, registered with the real CLIs and called by them.
import path from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { mcpCall } from '../support/model-api/codex-mcp.ts';
import { CLI } from '../support/project.ts';
import { FULL, vendorProject } from './project.ts';

const SERVERS = {
  claude: (p) => JSON.parse(p.read(path.join(p.home, '.claude.json'))).mcpServers,
  codex: (p) => parse(p.read(path.join(p.home, '.codex/config.toml'))).mcp_servers,
};

test.each(['claude', 'codex'])("`setup %s` registers the server once, and keeps the user's others", async (name) => {
  const p = await vendorProject();
  const scope = name === 'claude' ? ['--scope', 'user'] : [];
  await p.cli(name, ['mcp', 'add', ...scope, 'mine', '--', 'my-server']);
  await p.cli(name, ['mcp', 'add', ...scope, 'nightq', '--', 'an-earlier-installation']);

  for (const _round of [1, 2]) {
    await p.ok('setup', name);
    const servers = SERVERS[name](p);
    expect(Object.keys(servers).sort()).toEqual(['mine', 'nightq']);
    expect(servers.nightq).toMatchObject({ command: process.execPath, args: [CLI, 'mcp', '--as', name] });
  }
  expect(p.git('status', '--porcelain')).toBe('');
});

test('Claude Code leaves a note on a task', async () => {
  const p = await vendorProject();
  await p.ok('setup', 'claude');
  const taskId = await p.start();
  p.model.claude.script(
    { tool: 'mcp__nightq__leave_note', input: { taskId, text: 'Mind the cache.' } },
    { text: 'Noted.' },
  );
  const { exitCode, all } = await p.cli('claude', ['-p', '--allowedTools', 'mcp__nightq'], { input: 'Leave a note.' });

  expect(exitCode, all).toBe(0);
  expect(p.read(`agents/plans/${taskId}_plan.md`)).toMatch(/claude.*Mind the cache\./s);
});

/** Has Codex's model call one of the server's tools, and returns what reads the reply. */
function codexCalls(p, tool, input) {
  p.model.codex.script(mcpCall('nightq', tool, input), { text: 'Done.' });
  return () => JSON.stringify(p.model.codex.requests.at(-1).body.input.at(-1));
}

async function withCodex({ approved = true, ...options } = {}) {
  const p = await vendorProject(options);
  await p.ok('setup', 'codex');
  const file = path.join(p.home, '.codex/config.toml');
  const header = '[mcp_servers.nightq]\n';
  // A scripted model calls at once, so Codex must wait until the server is ready.
  const settings = `required = true\n${approved ? 'default_tools_approval_mode = "approve"\n' : ''}`;
  p.write(file, p.read(file).replace(header, header + settings));
  return p;
}

test('Codex leaves a note on a task', async () => {
  const p = await withCodex();
  const taskId = await p.start();
  codexCalls(p, 'leave_note', { taskId, text: 'Mind the cache.' });
  const { exitCode, all } = await p.cli('codex', ['exec', 'Leave a note.']);

  expect(exitCode, all).toBe(0);
  expect(p.read(`agents/plans/${taskId}_plan.md`)).toMatch(/codex.*Mind the cache\./s);
});

const others = async (p, { taskId }) => (await p.json('status')).tasks.filter((task) => task.taskId !== taskId);

test('a confined Codex attempt reaches the server, but by default only the tools that read', async () => {
  const p = await withCodex({ approved: false });
  const listed = codexCalls(p, 'list_tasks', {});
  const first = await p.work('codex', { agent: 'reviewer-agent' });
  expect(listed()).toContain(first.taskId);

  const reply = codexCalls(p, 'start_task', { prompt: 'write something' });
  const second = await p.work('codex', { agent: 'reviewer-agent' });
  expect(reply()).toContain('approval');
  expect(await others(p, second)).toHaveLength(1);
});

test('with its tools approved, a read-only Codex attempt still cannot start a task that writes', async () => {
  const p = await withCodex();
  const reply = codexCalls(p, 'start_task', { prompt: 'write something' });
  const task = await p.work('codex', { agent: 'reviewer-agent' });

  expect(reply()).toContain('A read-only task cannot start coder-agent');
  expect(await others(p, task)).toEqual([]);
});

test.each([
  ['a sandboxed Codex attempt starts is confined', {}, true],
  ['Codex starts with full access is not confined', FULL, undefined],
])('a task that %s', async (_, codex, confined) => {
  const p = await withCodex({ providers: { codex } });
  codexCalls(p, 'start_task', { prompt: 'write something' });
  const task = await p.json('start', 'coder-agent', 'delegate', '--chain', 'codex', '--wait');

  expect((await others(p, task)).map((child) => [child.prompt, child.confined])).toEqual([
    ['write something', confined],
  ]);
});
