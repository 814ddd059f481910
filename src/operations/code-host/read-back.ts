// Brings a task's record into line with the host.

import { unless } from '../../forge/api.ts';
import type { PullRequest } from '../../forge/forge.ts';
import { isSettled, type PullRequestRecord, type Push } from '../../state/pull-request.ts';
import type { Task } from '../../state/task.ts';
import { iso } from '../../text/time.ts';
import { heldPush } from '../../workspace/pushed.ts';
import { type Connection, saveRecord } from './connection.ts';

export interface ReadBack {
  task: Task;
  /** Absent if it has been deleted, or is on record as merged. */
  pullRequest?: PullRequest;
}

export async function readBack(connection: Connection, task: Task): Promise<ReadBack> {
  const { dir, forge } = connection;
  const { branch, number, pushes: recorded = [] } = task.onCodeHost ?? {};
  if (!branch || isSettled(task)) return { task };
  // A kill can come between the opening and its record.
  const found = await (number ? forge.pullRequest(number).catch(unless(404)) : forge.findPullRequest(branch));
  if (number && !found) return { task: await saveRecord(dir, task, { state: 'closed' }) };
  const isOurs = number || found?.state === 'open' || recorded.some(({ commit }) => commit === found?.head);
  const pullRequest = isOurs ? found : undefined;
  const pushes = await confirmed(connection, branch, recorded, pullRequest);
  const { within, merged } = pullRequest?.state === 'merged' ? await mergeOf(connection, pullRequest, pushes) : {};
  const fields = { pushes, number: pullRequest?.number, url: pullRequest?.url, state: pullRequest?.state, within };
  return { task: await saveRecord(dir, task, fields, merged && { merged }), pullRequest };
}

async function confirmed(
  { git, push }: Connection,
  branch: string,
  pushes: Push[],
  pullRequest?: PullRequest,
): Promise<Push[]> {
  const { unconfirmed, ...last } = pushes.at(-1) ?? {};
  if (!unconfirmed || !('commit' in last)) return pushes;
  const tip = (await push.tip(branch)) ?? pullRequest?.head;
  return [...pushes.slice(0, -1), ...(tip && (await git.isAncestor(last.commit, tip)) ? [last] : [])];
}

type Merge = Pick<Task, 'merged'> & Pick<PullRequestRecord, 'within'>;

/** Only a version that the merge took counts as merged. It may have come just before the last push. */
async function mergeOf(connection: Connection, pullRequest: PullRequest, pushes: readonly Push[]): Promise<Merge> {
  const { git, forge, target } = connection;
  let { base, mergeCommit: commit = pullRequest.head } = pullRequest;
  await target.tip(base);
  const tip = (await target.fetch(pullRequest.head)) ?? (await target.fetch(commit));
  const taken = tip && (await heldPush(git, pushes, tip));
  if (!taken) return {};

  // Work that went into a parent's pull request goes where that one does.
  for (const seen = new Set<string>(); base.startsWith('agents/') && !seen.has(base); ) {
    seen.add(base);
    const outer = await forge.findPullRequest(base);
    if (!outer) break;
    if (outer.state !== 'merged') return { within: { branch: base, open: outer.state === 'open' } };
    if (!(await target.fetch(outer.head)) || !(await git.isAncestor(commit, outer.head))) return {};
    [base, commit] = [outer.base, outer.mergeCommit ?? outer.head];
    await target.tip(base);
  }
  const landing = (await git.commit(commit)) ?? taken.commit;
  return { merged: { commit: landing, head: taken.head, at: iso(Date.now()), into: target.shortName(base) } };
}
