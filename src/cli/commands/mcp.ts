import { McpSession } from '../../features/mcp-session.ts';
import { serveMcp } from '../../mcp/server.ts';
import type { Call } from '../call.ts';

export const mcp = ({ dir, flags }: Call<{ as?: string }>): Promise<void> =>
  serveMcp(new McpSession(dir, flags.as ?? 'mcp'));
