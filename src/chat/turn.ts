import { explainFailure } from '../features/chat/failure.ts';
import { type TurnEvent, takeTurn } from '../features/chat/turn.ts';
import type { Attempt } from '../state/attempt.ts';
import { ending, holder } from '../state/messages.ts';
import type { Task } from '../state/task.ts';
import { logView } from '../terminal/log-view.ts';
import { paint, print, printJson, printPainted, type Style } from '../terminal/print.ts';
import { oneLine } from '../text/plain.ts';
import { remark, warnOnce } from './say.ts';
import type { ChatSession } from './session.ts';

const COLOURS = new Map<string, Style>(
  Object.entries({ claude: 'magenta', codex: 'green', gemini: 'blue', grok: 'cyan', agy: 'yellow' } as const),
);
const SPARE: Style[] = ['cyan', 'yellow', 'blue', 'green', 'magenta'];

/** Any other provider keeps the colour that it was first given. */
function colourOf(provider = ''): Style | undefined {
  if (!COLOURS.has(provider)) COLOURS.set(provider, SPARE[COLOURS.size % SPARE.length] ?? 'cyan');
  return COLOURS.get(provider);
}

const accessText = ({ access }: Attempt): string =>
  access === 'read-only'
    ? 'read-only; for edits, begin with impl:'
    : `may edit${access === 'full-host-unattended' ? ', with full access' : ''}`;

/** Shows the answer as it comes. */
export async function converse(session: ChatSession, text: string, signal: AbortSignal): Promise<Task> {
  const view = logView((part) => process.stdout.write(part));
  let spoke = false;
  // A provider may take some seconds to stop.
  signal.addEventListener('abort', () => {
    view.flush();
    remark('Cancelling…', 'dim');
  });
  const onEvent = (event: TurnEvent): void => {
    if (event.type !== 'output') {
      view.flush();
      report(session, event);
      if (event.type !== 'holder') return;
      spoke = false;
      const { attempt } = event;
      printPainted([
        `${paint(holder(attempt), colourOf(attempt.provider))} ${paint(`(${accessText(attempt)})`, 'dim')}`,
      ]);
    } else if (event.event.type === 'tool') view.event({ ...event.event, detail: oneLine(event.event.detail, 60) });
    else if (event.event.type === 'text' || event.event.type === 'refused') {
      spoke ||= event.event.type === 'text';
      view.event(event.event);
    }
  };
  const task = await takeTurn(session.dir, text, { context: session.context, onEvent, signal }).finally(view.flush);
  if (task.status === 'complete' && !spoke) print(task.result || '(no answer)');
  // In the chat there is a shorter way to do these.
  conclude(session, task, (advice) =>
    advice.replace('agents providers up', '/service up').replace('(see: agents providers)', '(see: /setup)'),
  );
  return task;
}

/** For scripts: nothing but the answer goes to stdout. */
export async function answerOnce(
  session: ChatSession,
  text: string,
  signal: AbortSignal,
  json?: boolean,
): Promise<Task> {
  const onEvent = (event: TurnEvent): void => report(session, event);
  const task = await takeTurn(session.dir, text, { context: session.context, onEvent, signal });
  const last = task.attempts.at(-1);
  if (task.status === 'complete' && last) remark(`${holder(last)} (${accessText(last)})`, colourOf(last.provider));
  if (json) printJson(task);
  else if (task.status === 'complete') print(task.result);
  conclude(session, task, (advice) => advice);
  return task;
}

function report(session: ChatSession, event: TurnEvent): void {
  if (event.type === 'notice') warnOnce(session, event.message);
  if (event.type === 'waiting') remark(`${event.message}. Ctrl-C cancels it.`, 'yellow');
  if (event.type === 'holder' && event.previous) {
    const { previous, attempt } = event;
    const reason = previous.reason && oneLine(previous.reason, 30);
    remark(`${ending({ ...previous, reason })}; ${holder(attempt)} takes over`, 'yellow');
  }
}

function conclude({ dir }: ChatSession, task: Task, reword: (advice: string) => string): void {
  if (task.status === 'complete') return;
  if (task.status === 'cancelled') {
    const wrote = task.attempts.some(({ access }) => access !== 'read-only');
    remark(`Cancelled.${wrote ? ' Any edits made so far are still in your files.' : ''}`, 'yellow');
    return;
  }
  remark('No provider answered.', 'red');
  for (const { why, next } of explainFailure(dir, task)) {
    remark(`  ${why}`);
    if (next) remark(`    ${reword(next)}`, 'dim');
  }
}
