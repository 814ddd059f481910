// What a pull request's branch holds. The task's own branch is never pushed, since its history has checkpoints, which may
// hold a secret that was later taken out, and the user's unpushed commits. Each version of its change is one new commit.

import { applyChange, type Combined } from '../git/combine.ts';
import type { Git } from '../git/git.ts';
import type { Push } from '../state/pull-request.ts';

/** What nightq last put on the branch, or knows the task to hold of it. */
export type Known = Pick<Push, 'own' | 'onto'>;

/** Nothing if the branch at `tip` is someone else's. The user may have pushed the task's own by hand. */
export async function sharedHistory(
  git: Git,
  tip: string,
  change: { from: string; to: string },
): Promise<Known | undefined> {
  const own = await git.mergeBase(tip, change.to);
  if (!own || (await git.isAncestor(own, change.from))) return undefined;
  return { own, onto: (await git.mergeBase(own, change.from)) ?? change.from };
}

/** The tree for a branch that is at `tip`, once nightq's part of it has become `own`. Teammates' changes stay. */
export async function withNewVersion(
  git: Git,
  tip: string,
  known: Known,
  next: Known & Pick<Push, 'head'>,
): Promise<Combined> {
  // The user has merged them into the task's branch.
  if (await git.isAncestor(tip, next.head)) return { tree: await git.tree(next.own), conflicts: [] };
  return applyChange(git, tip, { from: known.own, to: next.own });
}

/**
 * The task's branch, which is at `head`, with what teammates have changed on the pull request. `base` is the tip of the
 * branch that the pull request is for, whose commits they may have merged in, and which are no part of the task.
 */
export async function withTeammatesWork(
  git: Git,
  { head, tip, base }: Record<'head' | 'tip' | 'base', string>,
  known: Known,
): Promise<Combined & Known> {
  const fork = (await git.mergeBase(tip, base)) ?? known.onto;
  const onto = (await git.isAncestor(fork, known.onto)) ? known.onto : fork;
  const ours = await applyChange(git, onto, { from: known.onto, to: known.own });
  if (ours.conflicts.length > 0) return { ...ours, own: tip, onto };
  return { ...(await applyChange(git, head, { from: await git.standIn(ours.tree, onto), to: tip })), own: tip, onto };
}

/** How many of the commits up to `commit` the remote has neither as they are nor rebased. */
export async function unpushedCommits(git: Git, commit: string, remoteTip: string): Promise<number> {
  const flags = ['--count', '--no-merges', '--cherry-pick', '--right-only'];
  return Number(await git.text(['rev-list', ...flags, `${remoteTip}...${commit}`]));
}
