// Brings a task's record into line with the host.

import type { PullRequest } from '../../forge/forge.ts';
import type { Push } from '../../state/pull-request.ts';
import type { Task } from '../../state/task.ts';
import { iso } from '../../text/time.ts';
import { type Connection, saveRecord } from './connection.ts';

export interface ReadBack {
  task: Task;
  /** Absent once it is on record as merged, since that cannot change. */
  pullRequest?: PullRequest;
}

export async function readBack(connection: Connection, task: Task): Promise<ReadBack> {
  const { dir, forge } = connection;
  const { branch, number, state, pushes: recorded = [] } = task.onCodeHost ?? {};
  if (!branch || state === 'merged') return { task };
  // A kill can come between the opening and its record.
  const found = await (number ? forge.pullRequest(number) : forge.findPullRequest(branch));
  const isOurs = number || found?.state === 'open' || recorded.some(({ commit }) => commit === found?.head);
  const pullRequest = isOurs ? found : undefined;
  const pushes = await confirmed(connection, branch, recorded, pullRequest);
  const fields = { pushes, number: pullRequest?.number, url: pullRequest?.url, state: pullRequest?.state };
  const merged = pullRequest?.state === 'merged' ? await mergeOf(connection, pullRequest, pushes) : undefined;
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

/** It may have been merged just before the last push, whose work must then not be taken for merged. */
async function mergeOf(
  { git, target }: Connection,
  { head, base, mergeCommit = head }: PullRequest,
  pushes: readonly Push[],
): Promise<Task['merged']> {
  let taken: Push | undefined;
  for (const each of pushes) if (each.commit === head || !(await git.isAncestor(head, each.commit))) taken = each;
  if (!taken) return undefined;
  await target.tip(base);
  const commit = (await git.commit(mergeCommit)) ?? taken.commit;
  return { commit, head: taken.head, at: iso(Date.now()), into: target.shortName(base) };
}
