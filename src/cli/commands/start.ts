import { PROMPT_TOO_LONG, start as queueTasks, type StartOptions } from '../../operations/start.ts';
import { InputError } from '../../state/errors.ts';
import { DEFAULT_AGENT, MAX_PROMPT, MAX_TASK_FILE, type Task, title } from '../../state/task.ts';
import { print, printJson, tell, warn } from '../../terminal/print.ts';
import { suggest } from '../../text/suggest.ts';
import type { Call } from '../call.ts';
import { readInput } from '../input.ts';
import { whenItStarts } from '../when-it-starts.ts';

type Flags = Omit<StartOptions, 'agent'> & { from?: string };

export async function start(call: Call<Flags>): Promise<void> {
  const { dir, args, flags, known } = call;
  const operands = withoutFlags(args, known);
  const [agent = flags.from && DEFAULT_AGENT, ...words] = operands;
  if (!agent) throw new InputError('Name an agent and say what to do: agents start coder-agent "fix the login bug"');
  const tasks = await queueTasks(dir, await prompts(words, flags.from), { ...flags, agent, onWarning: warn });
  const toJson = (all: Task[]): unknown => (flags.from ? all : all[0]);

  for (const task of tasks)
    (flags.json ? tell : print)(
      `Task ${task.taskId} created for agent '${task.agent}' and is now pending.${flags.from ? `\n  ${title(task, 76)}` : ''}`,
    );
  if (flags.wait) return (await import('../events.ts')).followNow(call, tasks, toJson);
  if (flags.json) printJson(toJson(tasks));
  tell(whenItStarts(dir, tasks[0]));
}

/** A dash followed by more words is a prompt. Alone it is a mistyped flag, unless it came after `--`. */
function withoutFlags(args: string[], known: string[]): string[] {
  const end = process.argv.indexOf('--');
  const flag = args.find(
    (word) => /^--?[a-z][\w-]*(=|$)/i.test(word) && process.argv.slice(0, end === -1 ? undefined : end).includes(word),
  );
  if (flag)
    throw new InputError(
      `Unknown option '${flag}'.${suggest(flag, known)} If it is part of the prompt, put -- before the prompt.`,
    );
  return args;
}

export const promptIn = async (words: string[]): Promise<string> =>
  words.length === 1 && words[0] === '-' ? readInput('-', MAX_PROMPT + 3, PROMPT_TOO_LONG) : words.join(' ');

async function prompts(words: string[], from?: string): Promise<string[]> {
  if (from === undefined) return [await promptIn(words)];
  if (words.length > 0) throw new InputError('Give either a prompt or --from, not both.');
  const { promptsIn } = await import('../../operations/task-list.ts');
  return promptsIn(await readInput(from, MAX_TASK_FILE, `${from} is over the limit of 8 MB. Split it.`), from);
}
