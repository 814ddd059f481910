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
import { unpushedCommits, withTeammatesWork } from '../../workspace/pushed.ts';
import { type Connection, saveRecord } from './connection.ts';
import { type Branch, trunkOf } from './place.ts';
import { TeammateConflict } from './push.ts';

export const describeFeedback = (feedback: readonly Feedback[]): string =>
  someOf(feedback.map(({ type, from }) => (type === 'review' ? `the review by ${from}` : `the failed check ${from}`)));

/** With no feedback it is only brought up to date. Returns the task, which is pending unless it needs the user. */
export async function sendBack(connection: Connection, task: Task, feedback: readonly Feedback[]): Promise<Task> {
  const { dir, git } = connection;
  const { taskId, onCodeHost: { seen = [], repairs = 0 } = {} } = task;
  const tip = (await tipOf(git, task)) ?? '';
  const dealtWith = { seen: [...seen, ...feedback.map(({ id }) => id)] };
  const { configuration, store } = readerOf(dir);
  if (repairs >= (gatesOf(task, configuration, store).repairs ?? 0)) {
    const what = feedback.length > 0 ? `has to answer ${describeFeedback(feedback)}` : 'has fallen behind its base';
    const why = `its pull request ${what}, and its repairs are used up; \`agents revise ${taskId}\` with what to do`;
    return saveRecord(dir, task, { ...dealtWith, trouble: { head: tip, why } });
  }

  const trunk = await trunkOf(connection, task);
  const { head, ...record } = await takeIn(connection, task, tip, trunk);
  const revision = {
    feedback: feedback.length > 0 ? feedbackPrompt(feedback) : CATCH_UP,
    base: await newerBase(connection, task, trunk),
    tip,
    head,
  };
  return saveRecord(dir, task, { ...dealtWith, ...record, repairs: repairs + 1, trouble: undefined }, { revision });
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
): Promise<Pick<PullRequestRecord, 'pushes'> & { head?: string }> {
  const { git, push, target } = connection;
  const [{ branch, base = trunk.name, pushes = [] } = {}, last] = [task.onCodeHost, lastPush(task)];
  const tip = branch && (await push.tip(branch));
  if (!branch || !tip || !last || (await git.tree(tip)) === (await git.tree(last.own))) return {};
  if (await git.isAncestor(tip, head)) return {};
  const range = { head, tip, base: (await target.tip(base)) ?? trunk.tip };
  const { tree, conflicts, own, onto } = await withTeammatesWork(git, range, last);
  if (conflicts.length > 0) throw new TeammateConflict(connection, task, branch, conflicts);
  const isSame = tree === (await git.tree(head));
  return {
    pushes: [...pushes.slice(0, -1), { ...last, own, onto }],
    head: isSame ? undefined : await git.commitTree(tree, [head], `Take in what was pushed to ${branch}`),
  };
}
