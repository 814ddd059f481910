// Pull requests: opening them, and reading them back.

import type { Directory } from '../state/directory.ts';
import { InputError, messageOf, Refusal } from '../state/errors.ts';
import { isListed } from '../state/kinds.ts';
import { isMergedOnHost, lastPush } from '../state/pull-request.ts';
import type { Task } from '../state/task.ts';
import { readTask } from '../state/task-file.ts';
import { TaskStore } from '../state/task-store.ts';
import { findId } from '../views/find.ts';
import { morning } from '../views/morning.ts';
import { explainOutcome, type PullRequestOutcome } from '../views/pull-request.ts';
import { family, tipOf } from '../workspace/ancestry.ts';
import { type Connection, connect, inTurn, isAboutHost, saveRecord } from './code-host/connection.ts';
import { NotYet, Outdated } from './code-host/place.ts';
import { Publisher } from './code-host/publish.ts';
import { TeammateConflict } from './code-host/push.ts';
import { describeFeedback, sendBack } from './code-host/send-back.ts';
import { type Origin, originFromEnvironment, refuseInsideTask } from './origin.ts';
import type { SigningOptions } from './signing.ts';

export interface HostOptions extends SigningOptions {
  origin?: Origin;
  /** Called as each task is dealt with, since a host that goes down ends the whole. */
  onOutcome?: (outcome: PullRequestOutcome) => void;
}

export interface OpenOptions extends HostOptions {
  ids?: readonly string[];
  /** Every ready task, and every one whose pull request is open. */
  ready?: boolean;
  /** A named task whose pull request was closed gets a new one. */
  again?: boolean;
}

/** Pushes each task and the parents that it needs, and opens or updates their pull requests. */
export async function openPullRequests(dir: Directory, options: OpenOptions): Promise<PullRequestOutcome[]> {
  const named = (options.ids ?? []).map((id) => findId(dir, id));
  if (named.length === 0 && !options.ready)
    throw new InputError(
      'Name the tasks, as in `agents pr k3f9`, or take all that are ready with `agents pr --ready`.',
    );
  return inRound(dir, options, options.again ? named : [], async (round) => {
    const { summaries = [] } = options.ready ? await morning(dir) : {};
    const ready = summaries.filter(({ category }) => category?.group === 'ready' || category?.reason === 'in-review');
    for (const id of new Set([...ready.map(({ task }) => task.taskId), ...named]))
      await round.attempt(id, () => round.publisher.publish(id));
  });
}

/** With `opens`, all other finished work gets a pull request too, as the daemon has it. */
export function syncPullRequests(
  dir: Directory,
  options: HostOptions & { opens?: boolean } = {},
): Promise<PullRequestOutcome[]> {
  return inRound(dir, options, [], async (round) => {
    const store = new TaskStore(dir).loadAll();
    const hasOne = ({ onCodeHost, discarded }: Task): boolean =>
      onCodeHost?.branch !== undefined && onCodeHost.state !== 'merged' && !discarded;
    const { summaries = [] } = options.opens ? await morning(dir) : {};
    const finished = summaries.flatMap(({ task, category, diff }) =>
      task.status === 'complete' && diff?.files && category?.group !== 'done' ? task : [],
    );
    const ids = new Set([...store.all().filter(hasOne), ...finished].filter(isListed).map(({ taskId }) => taskId));
    const parentsFirst = family(store, store.all()).filter(({ taskId }) => ids.has(taskId));
    for (const { taskId } of parentsFirst) await round.attempt(taskId, () => syncOne(round, taskId));
  });
}

async function syncOne({ connection, publisher, tell }: Round, id: string): Promise<void> {
  const { dir, git, forge } = connection;
  const before = readTask(dir, id).onCodeHost?.state;
  const { task, pullRequest } = await publisher.read(id);
  const [{ state, trouble, seen = [] } = {}, head] = [task.onCodeHost, await tipOf(git, task)];
  if (state === 'closed' || isMergedOnHost(task, head))
    return state === before ? undefined : tell(task, state ?? 'merged');
  if (task.status !== 'complete' || !head) return;
  const revise = async (feedback: Parameters<typeof sendBack>[2], reason: string): Promise<void> => {
    const sent = await sendBack(connection, readTask(dir, id), feedback);
    if (sent.status === 'complete') tell(sent, 'refused', sent.onCodeHost?.trouble?.why);
    else tell(sent, 'revised', reason);
  };
  try {
    // Feedback comes first, but only on the version that the task still is.
    const isCurrent = pullRequest?.state === 'open' && lastPush(task)?.head === head;
    const feedback = isCurrent ? (await forge.feedback(pullRequest)).filter((each) => !seen.includes(each.id)) : [];
    if (feedback.length > 0) return await revise(feedback, describeFeedback(feedback));
    await publisher.publish(id).catch((error: unknown) => {
      if (!(error instanceof Outdated) || trouble?.head === head) throw error;
      return revise([], 'changes to what it is built on');
    });
  } catch (error) {
    if (error instanceof TeammateConflict)
      await saveRecord(dir, readTask(dir, id), { trouble: { head, why: error.message } });
    throw error;
  }
}

interface Round {
  connection: Connection;
  publisher: Publisher;
  tell(task: Task, did: PullRequestOutcome['did'] | 'open', detail?: string): void;
  /** One task's refusal does not stop the others. */
  attempt(id: string, work: () => Promise<unknown>): Promise<void>;
}

async function inRound(
  dir: Directory,
  { origin = originFromEnvironment(), attended, onOutcome }: HostOptions,
  again: readonly string[],
  work: (round: Round) => Promise<void>,
): Promise<PullRequestOutcome[]> {
  refuseInsideTask(origin, 'reach the code host');
  const connection = await connect(dir);
  const outcomes: PullRequestOutcome[] = [];
  const tell: Round['tell'] = (task, did, detail) => {
    const outcome = explainOutcome(task, did === 'open' ? 'unchanged' : did, detail);
    outcomes.push(outcome);
    onOutcome?.(outcome);
  };
  const publisher = new Publisher(connection, {
    attended,
    again,
    onPublished: ({ task, did, remarks }) => tell(task, did, remarks.join(' ')),
  });
  const attempt: Round['attempt'] = async (id, act) => {
    try {
      await act();
    } catch (error) {
      if (isAboutHost(error) || !(error instanceof Refusal)) throw error;
      tell(readTask(dir, id), error instanceof NotYet ? 'waiting' : 'refused', messageOf(error));
    }
  };
  await inTurn(dir, () => work({ connection, publisher, tell, attempt }));
  return outcomes;
}
