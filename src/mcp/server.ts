import { once } from 'node:events';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import type { McpSession } from '../features/mcp-session.ts';
import { STATUSES } from '../state/task.ts';
import { addBacklogTools } from './backlog-tools.ts';
import { addMorningTools } from './morning-tools.ts';
import { agent, id, input, priority, readOnly, reply } from './tool.ts';

const INSTRUCTIONS =
  "nightq is this project's queue of tasks for coding agents. To do a task yourself: claim_task, work only in the folder that it returns, then finish_task, or release_task if you cannot finish.";

const taskId = z.string().optional().describe("A task's id, or its end. The default is the task that you hold.");

/** Serves one client on stdin and stdout, until it goes. */
export async function serveMcp(session: McpSession): Promise<void> {
  serveStdio(() => createServer(session));
  await once(process.stdin, 'close');
}

function createServer(session: McpSession): McpServer {
  const server = new McpServer({ name: 'nightq', version: manifest.version }, { instructions: INSTRUCTIONS });

  server.registerTool(
    'list_tasks',
    {
      description: 'List the unfinished tasks and the latest finished ones.',
      inputSchema: input({ status: z.enum(STATUSES).optional() }),
      ...readOnly,
    },
    ({ status }) => reply(async () => ({ tasks: await session.list(status) })),
  );
  server.registerTool(
    'get_briefing',
    {
      description: "Read a task's briefing, the notes left on it and its answer.",
      inputSchema: input({ taskId }),
      ...readOnly,
    },
    (args) => reply(() => session.briefing(args.taskId)),
  );
  server.registerTool(
    'start_task',
    {
      description: 'Queue a task for another agent. It runs in its own worktree once the user has opened the queue.',
      inputSchema: input({
        prompt: z.string().describe('All that the agent needs to know. It does not see your conversation.'),
        agent,
        priority,
        after: z.array(z.string()).optional().describe('Tasks that must be complete first.'),
      }),
    },
    ({ prompt, ...options }) => reply(() => session.start(prompt, options)),
  );
  server.registerTool(
    'claim_task',
    {
      description:
        'Take a pending task to do yourself. Returns its briefing and the folder to work in. The claim lasts while you are connected.',
      inputSchema: input({
        taskId: z.string().optional().describe('The default is the next in turn that can be claimed.'),
      }),
    },
    (args) => reply(() => session.claim(args.taskId)),
  );
  server.registerTool(
    'leave_note',
    { description: "Leave a note for a task's next holder.", inputSchema: input({ taskId, text: z.string() }) },
    (args) => reply(() => ({ taskId: session.note(args.taskId, args.text) })),
  );
  server.registerTool(
    'answer_task',
    {
      description: "Pass the user's answer to a task that has asked a question, so that it goes on.",
      inputSchema: input({ taskId: id, text: z.string() }),
    },
    (args) => reply(() => session.answer(args.taskId, args.text)),
  );
  server.registerTool(
    'finish_task',
    {
      description:
        "Hand in a task that you claimed. Your changes are committed, and then go through the project's tests and review.",
      inputSchema: input({ taskId, answer: z.string().trim().min(1).describe('A short account of what you did.') }),
    },
    (args) => reply(() => session.end(args.taskId, { type: 'answer', text: args.answer })),
  );
  server.registerTool(
    'release_task',
    {
      description: 'Give back a task that you claimed. Your changes so far are kept for its next holder.',
      inputSchema: input({ taskId, reason: z.string().optional() }),
    },
    (args) => reply(() => session.end(args.taskId, { type: 'release', text: args.reason || 'no reason was given' })),
  );
  addBacklogTools(server, session);
  addMorningTools(server, session);
  return server;
}
