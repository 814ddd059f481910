import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { McpSession } from '../features/mcp-session.ts';
import { agent, id, input, priority, reply } from './tool.ts';

const flag = (meaning: string) => z.boolean().optional().describe(meaning);

const importing = {
  agent,
  priority,
  dryRun: flag('Only show what would be queued.'),
  again: flag('Queue even what has been queued before.'),
  inOrder: flag('Make each task follow the one before.'),
};

const publishes = { annotations: { destructiveHint: true, openWorldHint: true } };

export function addBacklogTools(server: McpServer, session: McpSession): void {
  server.registerTool(
    'import_list',
    {
      description: 'Queue the open work of a task list, each item once, with its dependencies.',
      inputSchema: input({
        path: z.string().describe('A file or a folder, from the project.'),
        tick: flag('Have the commit that lands a task tick its box.'),
        ...importing,
      }),
    },
    ({ path, ...options }) => reply(() => session.importList(path, options)),
  );
  server.registerTool(
    'queue_issues',
    {
      description: "Queue issues from the project's code host, each once.",
      inputSchema: input({
        issues: z.array(z.int()).optional().describe('Their numbers.'),
        label: z.string().optional().describe('Take the open issues that have this label.'),
        ...importing,
      }),
    },
    (args) => reply(() => session.queueIssues(args)),
  );
  server.registerTool(
    'edit_task',
    {
      description: 'Change a task that is not running. What you leave out stays as it is.',
      inputSchema: input({
        taskId: id,
        prompt: z.string().optional(),
        title: z.string().optional(),
        agent: z.string().optional(),
        priority,
        after: z.array(z.string()).optional().describe('These replace the tasks that it follows.'),
        hold: flag('Keep it from starting.'),
      }),
    },
    ({ taskId, ...edits }) => reply(() => session.edit(taskId, edits)),
  );
  server.registerTool(
    'open_pull_requests',
    {
      description: 'Push tasks to the code host, and open or update their pull requests. Only when the user asks.',
      inputSchema: input({
        ids: z.array(z.string()).optional(),
        ready: flag('Take every ready task.'),
        again: flag('Open a new pull request in place of one that was closed.'),
      }),
      ...publishes,
    },
    (args) => reply(() => session.openPullRequests(args)),
  );
  server.registerTool(
    'sync_pull_requests',
    {
      description:
        'Act on the reviews, failed checks and merges of the pull requests, and push what has been revised. Only when the user asks.',
      inputSchema: input({}),
      ...publishes,
    },
    () => reply(() => session.syncPullRequests()),
  );
}
