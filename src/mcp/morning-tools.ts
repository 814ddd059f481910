import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { McpSession } from '../features/mcp-session.ts';
import { destructive, id, input, readOnly, reply } from './tool.ts';

export function addMorningTools(server: McpServer, session: McpSession): void {
  server.registerTool(
    'get_report',
    {
      description: 'Read what is ready to merge, what needs the user, and what has been tested together.',
      inputSchema: input({}),
      ...readOnly,
    },
    () => reply(() => session.report()),
  );
  server.registerTool(
    'get_diff',
    {
      description: "Read a task's own change.",
      inputSchema: input({ taskId: id, stat: z.boolean().optional().describe('Only the files and their sizes.') }),
      ...readOnly,
    },
    (args) => reply(() => session.diff(args.taskId, args.stat)),
  );
  server.registerTool(
    'accept_task',
    {
      description:
        'Record that the user has accepted a task despite its warnings, which makes it ready. Only on their word.',
      inputSchema: input({ taskId: id }),
    },
    (args) => reply(() => session.accept(args.taskId)),
  );
  server.registerTool(
    'merge_ready',
    {
      description:
        "Land the ready tasks on the user's current branch, once they have passed its tests together. Only when the user asks.",
      inputSchema: input({
        ids: z.array(z.string()).optional().describe('Tasks to take too, although they are not ready.'),
        except: z.array(z.string()).optional().describe('Tasks to leave out, with their children.'),
        accepted: z.boolean().optional().describe('Take only the tasks that have been accepted.'),
      }),
      ...destructive,
    },
    (args) => reply(() => session.mergeReady(args)),
  );
  server.registerTool(
    'undo_merge',
    {
      description: 'Take back the last merge, unless the branch has moved or been pushed.',
      inputSchema: input({}),
      ...destructive,
    },
    () => reply(() => session.undoMerge()),
  );
  server.registerTool(
    'prune_merged',
    {
      description: 'Remove the tasks whose branch is merged, with their branches and logs.',
      inputSchema: input({}),
      ...destructive,
    },
    () => reply(() => session.pruneMerged()),
  );
}
