// The end of every merge: the commits are signed if the user's are, and the branch moves once.

import type { Repository } from '../../git/repository.ts';
import { areCopies, signsCommits } from '../../git/sign.ts';
import type { Reply } from '../../state/requests.ts';
import { land, lastLanding, type Merged, markMerged } from '../../workspace/landing.ts';
import type { Context } from '../context.ts';

export interface Made {
  branch?: string;
  from?: string;
  /** Oldest first, on top of `from`. */
  commits: string[];
  tasks: Merged[];
}

/** Gives the commit that has landed in place of each one. Nothing if the sender must first sign them. */
export async function landCommits(
  context: Context,
  repository: Repository,
  { branch, from, commits, tasks: given }: Made,
  { id, signed }: { id?: string; signed?: string[] },
): Promise<((commit: string) => string) | undefined> {
  const { git } = repository;
  const isSigned = signed !== undefined && commits.length > 0 && (await areCopies(git, commits, signed));
  if (!isSigned && signed?.length !== 0 && commits.length > 0 && (await signsCommits(git))) return undefined;

  const landedAs = (commit: string): string => (isSigned && signed[commits.indexOf(commit)]) || commit;
  const tasks = given.map((task) => ({ ...task, commit: landedAs(task.commit) }));
  const earlier = Object.fromEntries(
    tasks.flatMap(({ taskId }) => [context.store.get(taskId)?.merged ?? []].flat().map((merged) => [taskId, merged])),
  );
  const last = commits.at(-1);
  if (last) await land(context, repository, { branch, from, to: landedAs(last), tasks, earlier, request: id });
  else await markMerged(context, repository, tasks, branch);
  return landedAs;
}

/** The reply to a request whose landing was done by a holder that died before it could answer. */
export function earlierReply({ dir, store }: Context, id: string | undefined): Partial<Reply> | undefined {
  const last = lastLanding(dir);
  if (!id || last?.request !== id) return undefined;
  return { taskIds: last.tasks.map(({ taskId }) => taskId), batch: store.batchOf(last.branch ?? last.from)?.taskId };
}
