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

/** The newest commit of the base that the branch at `tip` has. Teammates may have merged the base in. */
export async function baseWithin(git: Git, tip: string, base: string, { onto }: Known): Promise<string> {
  const fork = await git.mergeBase(tip, base);
  return !fork || (await git.isAncestor(fork, onto)) ? onto : fork;
}

/** Lays on `target` what teammates have changed on the branch at `tip`, less the commits that they took from `base`. */
export async function withTeammatesWork(
  git: Git,
  target: string,
  { tip, base }: Record<'tip' | 'base', string>,
  known: Known,
): Promise<Combined> {
  const onto = await baseWithin(git, tip, base, known);
  const ours = await applyChange(git, onto, { from: known.onto, to: known.own });
  if (ours.conflicts.length > 0) return ours;
  return applyChange(git, target, { from: await git.standIn(ours.tree, onto), to: tip });
}

/** The latest of the pushes whose work the commit `tip` still holds. A teammate may have forced a push. */
export async function heldPush(git: Git, pushes: readonly Push[], tip: string): Promise<Push | undefined> {
  let held: Push | undefined;
  for (const each of pushes) if (await git.isAncestor(each.commit, tip)) held = each;
  for (const each of pushes.slice(held ? pushes.indexOf(held) + 1 : 0).reverse()) {
    const { tree, conflicts } = await applyChange(git, tip, { from: each.onto, to: each.own });
    // On a branch that was rebased whole, a conflict means that they have gone on from this work.
    if (conflicts.length > 0 ? !held : tree === (await git.tree(tip))) return each;
  }
  return held;
}

/** How many of the commits up to `commit` the remote has neither as they are nor rebased. */
export async function unpushedCommits(git: Git, commit: string, remoteTip: string): Promise<number> {
  const flags = ['--count', '--no-merges', '--cherry-pick', '--right-only'];
  return Number(await git.text(['rev-list', ...flags, `${remoteTip}...${commit}`]));
}
