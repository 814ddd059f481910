import { openai } from './openai.ts';
import { USAGE } from './server.ts';

/** A step in which Codex's model calls an MCP tool, which it does from JavaScript like any other. */
export const mcpCall = (server, tool, input) => (request) => {
  const reply = openai.reply(
    { shell: ':' },
    { ...request, serial: `${tool}_${request.body.input.length}`, usage: USAGE },
  );
  const { item } = reply.events.find(({ type }) => type === 'response.output_item.done');
  item.input = `text(await tools.mcp__${server}__${tool}(${JSON.stringify(input)}))`;
  return { status: 200, ...reply };
};
