// Acts on what has happened to one task's pull request.

import type { Feedback } from '../../forge/forge.ts';
import { isMergedOnHost, lastPush } from '../../state/pull-request.ts';
import { authors, type Task } from '../../state/task.ts';
import { readTask } from '../../state/task-file.ts';
import { TaskStore } from '../../state/task-store.ts';
import type { PullRequestOutcome } from '../../views/pull-request.ts';
import { tipOf } from '../../workspace/ancestry.ts';
import { standingOf } from '../../workspace/standing.ts';
import { type Connection, saveRecord } from './connection.ts';
import { Outdated } from './place.ts';
import type { Publisher } from './publish.ts';
import { TeammateTrouble } from './push.ts';
import { describeFeedback, sendBack } from './send-back.ts';

export interface Round {
  connection: Connection;
  publisher: Publisher;
  tell(task: Task, did: PullRequestOutcome['did'], detail?: string): void;
}

export async function syncTask({ connection, publisher, tell }: Round, id: string): Promise<void> {
  const { dir, git, forge } = connection;
  const before = readTask(dir, id).onCodeHost?.state;
  const { task: read, pullRequest } = await publisher.read(id);
  const [{ state, within, seen = [] } = {}, head] = [read.onCodeHost, await tipOf(git, read)];
  if (state !== before && (state === 'closed' || isMergedOnHost(read, head) || within))
    tell(read, state === 'closed' ? state : 'merged');
  if (state === 'closed' || within || isMergedOnHost(read, head) || read.status !== 'complete' || !head) return;
  // The user has merged it themselves.
  if ((await standingOf(git.cached(), new TaskStore(dir).loadAll(), read)).state === 'merged') return;

  // Feedback counts only on the version that the task still is.
  const isCurrent = pullRequest?.state === 'open' && lastPush(read)?.head === head;
  const feedback = isCurrent ? await forge.feedback(pullRequest) : undefined;
  const task = await noteAnswers(connection, read, head, feedback);
  const unseen = feedback?.filter((each) => !seen.includes(each.id)) ?? [];
  const revise = async (reason: string): Promise<void> => {
    const sent = await sendBack(connection, readTask(dir, id), unseen);
    if (sent.status === 'complete') tell(sent, 'refused', sent.onCodeHost?.trouble?.why);
    else tell(sent, 'revised', reason);
  };
  try {
    if (unseen.length > 0) return await revise(describeFeedback(unseen));
    await publisher.publish(id).catch((error: unknown) => {
      if (!(error instanceof Outdated) || task.onCodeHost?.trouble?.head === head) throw error;
      return revise('changes to what it is built on');
    });
  } catch (error) {
    if (error instanceof TeammateTrouble)
      await saveRecord(dir, readTask(dir, id), { trouble: { head, why: error.message } });
    throw error;
  }
}

/** Feedback that its agent did nothing about needs the user, for as long as the host still shows it. */
function noteAnswers({ dir }: Connection, task: Task, head: string, feedback?: readonly Feedback[]): Promise<Task> {
  const { answering, trouble: earlier } = task.onCodeHost ?? {};
  const isIgnored = answering && authors({ attempts: task.attempts.slice(answering.fromAttempt) }).length === 0;
  const why = `its agent changed nothing for ${answering?.what}; read \`agents status ${task.taskId}\`, then revise or accept it`;
  const trouble = isIgnored && task.kind !== 'goal' ? { head, why, feedback: answering.feedback } : earlier;
  const isGone = feedback && trouble?.feedback?.every((id) => !feedback.some((each) => each.id === id));
  return saveRecord(dir, task, { answering: undefined, trouble: isGone ? undefined : trouble });
}
