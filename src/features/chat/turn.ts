// One turn of a conversation, which is a task like any other.

import { cancel } from '../../operations/cancel.ts';
import { followOne } from '../../operations/follow.ts';
import { originFromEnvironment } from '../../operations/origin.ts';
import { startOne } from '../../operations/start.ts';
import type { ProviderEvent } from '../../providers/events.ts';
import { loadConfiguration } from '../../rules/configuration.ts';
import { explainWait } from '../../schedule/explain.ts';
import type { WaitReason } from '../../schedule/wait-reason.ts';
import type { Attempt } from '../../state/attempt.ts';
import { addExchange } from '../../state/conversation.ts';
import type { Directory } from '../../state/directory.ts';
import { InputError, Refusal } from '../../state/errors.ts';
import { holder } from '../../state/messages.ts';
import type { Task } from '../../state/task.ts';
import { oneLine } from '../../text/plain.ts';
import { readLogs } from '../../views/logs.ts';
import { chatInstructions } from './briefing.ts';
import { type ChatContext, DEFAULT_CONTEXT, findContext, openContext } from './contexts.ts';
import { routeOf } from './route.ts';

export type TurnEvent =
  | { type: 'notice' | 'waiting'; message: string }
  /** With `previous`, it is a hand-off. */
  | { type: 'holder'; attempt: Attempt; previous?: Attempt }
  | { type: 'output'; event: ProviderEvent };

export interface TurnOptions {
  context?: string;
  onEvent?: (event: TurnEvent) => void;
  /** Cancels the turn. */
  signal?: AbortSignal;
}

/** Returns the finished task, whether or not it has an answer. */
export async function takeTurn(
  dir: Directory,
  typed: string,
  { context: name = DEFAULT_CONTEXT, onEvent = () => {}, signal }: TurnOptions = {},
): Promise<Task> {
  const queued = await queueTurn(dir, typed, findContext(dir, name), (message) => onEvent({ type: 'notice', message }));
  const task = await stream(dir, queued, onEvent, signal);
  const last = task.attempts.at(-1);
  // What a model said from inside a task would reach later writers as the user's own words.
  if (last && !originFromEnvironment()) {
    const answer = task.status === 'complete' ? (task.result ?? '') : undefined;
    const exchange = { taskId: task.taskId, message: typed.trim(), provider: holder(last), answer };
    addExchange(openContext(dir, name).conversation, exchange);
  }
  return task;
}

async function queueTurn(
  dir: Directory,
  typed: string,
  context: ChatContext,
  onWarning: (message: string) => void,
): Promise<Task> {
  const configuration = loadConfiguration(dir);
  const { message, writes, role, ...route } = routeOf(typed, configuration);
  const agent = configuration.agents.get(route.agent);
  if (!writes && !agent?.read_only)
    throw new InputError(
      `This message must be read-only, but the project lets ${route.agent} write. Remove read_only = false from its file, or begin with impl: to allow edits.`,
    );
  if (writes && originFromEnvironment())
    throw new Refusal('A chat turn that may edit is refused from inside a task. Run it in your own terminal.');
  return startOne(dir, message, {
    ...route,
    onWarning,
    here: writes,
    wait: true,
    fields: {
      kind: 'chat',
      here: true,
      instructions: chatInstructions(role ?? agent?.instructions ?? '', configuration.settings.name, context),
      // The name goes first, since a long query is cut.
      query: oneLine(`${context.name === DEFAULT_CONTEXT ? '' : context.name} ${message}`, 500),
    },
  });
}

/** The other waits last only until the daemon's next look. */
const isRealWait = (reason: WaitReason): boolean =>
  reason.type === 'writer' || (reason.type === 'providers' && reason.obstacles.some(({ type }) => type === 'busy'));

async function stream(
  dir: Directory,
  task: Task,
  onEvent: (event: TurnEvent) => void,
  signal?: AbortSignal,
): Promise<Task> {
  let seen = 0;
  let previous: Attempt | undefined;
  const read = (): Promise<unknown> =>
    readLogs(
      dir,
      task.taskId,
      {
        begin(attempt, number) {
          seen = number;
          onEvent({ type: 'holder', attempt, previous });
        },
        end(attempt) {
          previous = attempt;
        },
        event: (event) => onEvent({ type: 'output', event }),
      },
      { follow: true, from: seen + 1 },
    );
  // Trouble with the directory also ends `follow`, which reports it. A refused cancel means that the turn has finished.
  let reading: Promise<unknown> = Promise.resolve();
  const end = (): Promise<unknown> => cancel(dir, task.taskId).catch(() => {});
  const onAbort = (): void => void end();
  signal?.addEventListener('abort', onAbort);
  try {
    if (signal?.aborted) await end();
    return await followOne(dir, task, {
      onEvent({ type, message }) {
        if (type === 'attempt') reading = reading.then(read).catch(() => {});
        else if (type === 'notice') onEvent({ type, message });
      },
      onWait: (reason) =>
        isRealWait(reason) && onEvent({ type: 'waiting', message: `This turn ${explainWait(reason)}` }),
    });
  } catch (error) {
    // The chat lives on, so nothing else would end this task.
    await end();
    throw error;
  } finally {
    signal?.removeEventListener('abort', onAbort);
    await reading;
  }
}
