// Has a task revised for what has happened on the host.

import { feedbackPrompt } from '../../briefing/code-host.ts';
import type { Feedback } from '../../forge/forge.ts';
import { gatesOf } from '../../rules/rules.ts';
import { lastPush, type PullRequestRecord } from '../../state/pull-request.ts';
import { CATCH_UP } from '../../state/requests.ts';
import type { Task } from '../../state/task.ts';
import { someOf } from '../../text/plain.ts';
import { baseTip, tipOf } from '../../workspace/ancestry.ts';
import { readerOf } from '../../workspace/context.ts';
import { baseWithin, heldPush, unpushedCommits, withTeammatesWork } from '../../workspace/pushed.ts';
import { type Connection, saveRecord } from './connection.ts';
import { type Branch, trunkOf } from './place.ts';
import { conflictIn, TeammateTrouble } from './push.ts';

export const describeFeedback = (feedback: readonly Feedback[]): string =>
  someOf(feedback.map(({ type, from }) => (type === 'review' ? `the review by ${from}` : `the failed check ${from}`)));

/** With no feedback it is only brought up to date. Returns the task, which is pending unless it needs the user. */
export async function sendBack(connection: Connection, task: Task, feedback: readonly Feedback[]): Promise<Task> {
  const { dir, git } = connection;
  const { taskId, onCodeHost: { seen = [], repairs = 0 } = {} } = task;
  const tip = (await tipOf(git, task)) ?? '';
  const ids = feedback.length > 0 ? feedback.map(({ id }) => id) : undefined;
  const dealtWith = { seen: [...seen, ...(ids ?? [])] };
  const { configuration, store } = readerOf(dir);
  if (repairs >= (gatesOf(task, configuration, store).repairs ?? 0)) {
    const what = feedback.length > 0 ? `has to answer ${describeFeedback(feedback)}` : 'has fallen behind its base';
    const why = `its pull request ${what}, and its repairs are used up; \`agents revise ${taskId}\` with what to do`;
    return saveRecord(dir, task, { ...dealtWith, trouble: { head: tip, why, feedback: ids } });
  }

  const trunk = await trunkOf(connection, task);
  const { head, ...record } = await takeIn(connection, task, tip, trunk);
  const revision = {
    feedback: feedback.length > 0 ? feedbackPrompt(feedback) : CATCH_UP,
    base: await newerBase(connection, task, trunk),
    tip,
    head,
  };
  const answering = ids && { feedback: ids, what: describeFeedback(feedback), fromAttempt: task.attempts.length };
  const fields = { ...dealtWith, ...record, answering, repairs: repairs + 1, trouble: undefined };
  return saveRecord(dir, task, fields, { revision });
}

/** The user's own branch is not pulled for them, so the task goes on from the host's where that is ahead. */
async function newerBase({ git, target }: Connection, task: Task, trunk: Branch): Promise<string | undefined> {
  const local = await baseTip(git, task.base);
  if (local && (await git.isAncestor(trunk.tip, local))) return undefined;
  const isAllThere = task.baseCommit && (await unpushedCommits(git, task.baseCommit, trunk.tip)) === 0;
  return isAllThere ? target.shortName(trunk.name) : undefined;
}

/** The agent is to see what teammates have pushed. `head` is a commit that adds that to the task's branch. */
async function takeIn(
  connection: Connection,
  task: Task,
  head: string,
  trunk: Branch,
): Promise<Pick<PullRequestRecord, 'pushes' | 'holdsTheirs'> & { head?: string }> {
  const { git, push, target } = connection;
  const [{ branch, base = trunk.name, pushes = [] } = {}, last] = [task.onCodeHost, lastPush(task)];
  const tip = branch && (await push.tip(branch));
  if (!branch || !tip || !last || (await git.tree(tip)) === (await git.tree(last.own))) return {};
  // The next push tells the user of a branch that has lost some of the task's work.
  if ((await git.isAncestor(tip, head)) || (await heldPush(git, pushes, tip)) !== last) return {};
  const range = { tip, base: (await target.tip(base)) ?? trunk.tip };
  const { tree, conflicts } = await withTeammatesWork(git, head, range, last);
  if (conflicts.length > 0) throw new TeammateTrouble(connection, task, branch, conflictIn(conflicts));
  if (tree === (await git.tree(head))) return {};
  const taken = await git.commitTree(tree, [head], `Take in what was pushed to ${branch}`);
  const known = { own: tip, onto: await baseWithin(git, tip, range.base, last) };
  return { pushes: [...pushes.slice(0, -1), { ...last, ...known }], holdsTheirs: taken, head: taken };
}
