import { filesOf, findContext, goalOf, listContexts, openContext } from '../features/chat/contexts.ts';
import { runGoal } from '../operations/goal.ts';
import { warn } from '../terminal/print.ts';
import { count } from '../text/amounts.ts';
import { search } from '../views/knowledge.ts';
import type { Command, SlashCall } from './command.ts';
import { remark, say, warnOnce } from './say.ts';

export const CONTEXT_COMMANDS: Command[] = [
  { usage: '/task', does: 'show the current context', run: show },
  { usage: '/task list', does: 'list the contexts', run: list },
  { usage: '/task <name>', does: 'switch to one, or create it', run: switchTo },
  { usage: '/run', does: 'run its TASK.md as a goal', run: runTask },
  { usage: '/kb <query...>', does: 'search the knowledge base', run: lookUp },
];

function show({ session: { dir, context: name } }: SlashCall): void {
  const context = openContext(dir, name);
  const files = filesOf(context).map((file) => file.name);
  say(`Context ${name}, ${count(context.turns, 'turn')} so far.`);
  say(`Folder: ${context.folder}`);
  say(
    files.length > 0
      ? `Each turn is given ${files.join(', ')}.`
      : 'Describe the work in its TASK.md: each turn is given it, and /run runs it.',
  );
}

function list({ session }: SlashCall): void {
  for (const { name, turns } of listContexts(session.dir))
    say(`${name === session.context ? '*' : ' '} ${name} (${count(turns, 'turn')})`);
}

function switchTo(call: SlashCall): void {
  const { name, exists } = openContext(call.session.dir, call.rest);
  call.session.context = name;
  if (!exists) say('Created a new context.');
  show(call);
}

async function runTask({ session, signal }: SlashCall): Promise<boolean> {
  const { dir, context } = session;
  openContext(dir, context);
  const goal = goalOf(findContext(dir, context));
  say('Planning TASK.md as a goal. Ctrl-C returns to the chat, and the work goes on.', 'dim');
  try {
    const { taskId, status, branch } = await runGoal(dir, goal, {
      onWarning: warn,
      signal,
      onEvent: ({ type, message }) => (type === 'notice' ? warnOnce(session, message) : say(message)),
    });
    const next = status === 'complete' && branch ? ['diff', 'merge'] : ['status'];
    say(`Next, in a shell:\n${next.map((verb) => `  agents ${verb} ${taskId}`).join('\n')}`, 'dim');
    return status === 'complete';
  } catch (error) {
    if (!signal.aborted) throw error;
    remark('The goal goes on. See it with: agents status', 'yellow');
    return false;
  }
}

async function lookUp({ session, rest }: SlashCall): Promise<void> {
  const hits = await search(session.dir, rest);
  if (hits.length === 0) say('The knowledge base has nothing on that.');
  for (const { title, text } of hits) {
    say(title, 'bold');
    say(`  ${text}`);
  }
}
