import { loadSettings } from '../config/settings.ts';
import { DEFAULT_CONTEXT, findContext } from '../features/chat/contexts.ts';
import { addToHistory, readHistory } from '../features/chat/history.ts';
import { messageOf } from '../state/errors.ts';
import { paint, print } from '../terminal/print.ts';
import { count } from '../text/amounts.ts';
import { oneLine } from '../text/plain.ts';
import { complete } from './complete.ts';
import { Keyboard, pipedInput } from './keyboard.ts';
import { remark, say } from './say.ts';
import type { ChatSession } from './session.ts';
import { isCommand, isQuit, runCommand } from './slash.ts';
import { converse } from './turn.ts';

/** Reads and answers messages until /quit or the end of the input. */
export async function chatLoop(start: Omit<ChatSession, 'lend'>): Promise<void> {
  const { dir } = start;
  const inTerminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  let name = loadSettings(dir).settings.name;
  let turn = new AbortController();
  if (inTerminal) greet(start);
  const interrupt = (): void => turn.abort();
  const input = inTerminal
    ? new Keyboard({ history: readHistory(dir), complete: (line) => complete(dir, line), interrupt })
    : pipedInput();
  const session: ChatSession = { ...start, lend: (use) => input.lend(use) };
  const prompt = (): string => {
    const context = session.context === DEFAULT_CONTEXT ? '' : ` [${session.context}]`;
    return `${paint(`${oneLine(name ?? 'agents', 30)}${context}>`, 'bold')} `;
  };
  const report = (error: unknown): void =>
    turn.signal.aborted && error === turn.signal.reason
      ? remark('Stopped.', 'yellow')
      : remark(messageOf(error), 'red');

  try {
    for (
      let text = await input.read(prompt());
      text !== undefined && !isQuit(text);
      text = await input.read(prompt())
    ) {
      if (!text.trim()) continue;
      turn = new AbortController();
      try {
        await (isCommand(text) ? runCommand : converse)(session, text, turn.signal);
        name = loadSettings(dir).settings.name;
      } catch (error) {
        report(error);
      }
      if (!inTerminal) continue;
      try {
        addToHistory(dir, text);
      } catch (error) {
        report(error);
      }
      print();
    }
  } finally {
    input.close();
  }
}

function greet({ dir, context }: Omit<ChatSession, 'lend'>): void {
  const { turns } = findContext(dir, context);
  say(`Chat about ${dir.project}`, 'bold');
  say('Plain text only reads. To edit files, begin with impl:, ui: or @<provider>.');
  say('/help lists the commands. Tab completes, Ctrl-C cancels a turn, Ctrl-D leaves.', 'dim');
  if (turns > 0) say(`Continuing after ${count(turns, 'turn')}. For a fresh conversation: /task <new name>`, 'dim');
  print();
}
