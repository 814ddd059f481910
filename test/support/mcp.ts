import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { CLI } from './project.ts';

/** Runs `agents mcp` until the test ends. `call` throws what a tool refuses. */
export async function connect(p, name, env = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, 'mcp', '--as', name],
    cwd: p.path,
    env: { ...p.env, ...env },
  });
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport);
  onTestFinished(() => client.close());
  async function call(tool, args = {}) {
    const { content, isError } = await client.callTool({ name: tool, arguments: args });
    if (isError) throw new Error(content[0].text);
    return JSON.parse(content[0].text);
  }
  return { client, call, pid: transport.pid };
}
