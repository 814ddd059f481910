import { chatLoop } from '../../chat/loop.ts';
import type { ChatSession } from '../../chat/session.ts';
import { isCommand, runCommand } from '../../chat/slash.ts';
import { answerOnce } from '../../chat/turn.ts';
import { DEFAULT_CONTEXT, openContext } from '../../features/chat/contexts.ts';
import { InputError } from '../../state/errors.ts';
import { tell } from '../../terminal/print.ts';
import type { Call } from '../call.ts';
import { promptIn } from './start.ts';

export async function chat({ dir, flags }: Call<{ prompt?: string; task?: string }>): Promise<void> {
  const text = flags.prompt === undefined ? undefined : await promptIn([flags.prompt]);
  if (flags.json && (text === undefined || isCommand(text)))
    throw new InputError('--json is for one message, as in: agents chat --json --prompt "what does this project do?"');
  if (flags.task !== undefined && !openContext(dir, flags.task).exists) tell(`Created the context ${flags.task}.`);
  const context = flags.task ?? DEFAULT_CONTEXT;
  const session: ChatSession = { dir, context, warned: new Set(), lend: (use) => use() };
  if (text === undefined) return chatLoop(session);

  const turn = new AbortController();
  process.once('SIGINT', () => turn.abort());
  const succeeded = isCommand(text)
    ? await runCommand(session, text, turn.signal)
    : (await answerOnce(session, text, turn.signal, flags.json)).status === 'complete';
  if (!succeeded) process.exitCode = turn.signal.aborted ? 130 : 1;
}
