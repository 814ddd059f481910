import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../state/errors.ts';
import { someOf } from '../text/plain.ts';
import { combine, type Squashed } from './combine.ts';
import { changedFiles } from './diff.ts';
import type { Git } from './git.ts';
import { uncommittedFiles } from './repository.ts';

export interface Landing {
  head: string;
  message: string;
  /** The refusal to give when these files conflict. */
  onConflict: (files: string[]) => string;
}

/**
 * Adds one commit for each landing to the user's current branch, and returns them; one that changes nothing gets none.
 * They are all made to one side first, so a refusal leaves the checkout as it was.
 */
export async function land(
  git: Git,
  landings: readonly Landing[],
  earlier: readonly Squashed[],
): Promise<{ commit: string; empty: boolean }[]> {
  await refuseIfBusy(git);
  const start = await git.commit('HEAD');
  const emptyTree = await git.text(['mktree']);
  const squashed = [...earlier];
  const results = [];
  let tip = start;
  for (const { head, message, onConflict } of landings) {
    const { tree, conflicts } = tip
      ? await combine(git, tip, head, squashed)
      : { tree: `${head}^{tree}`, conflicts: [] };
    if (conflicts.length > 0) throw new Refusal(onConflict(conflicts));
    const same = tip && tree === (await git.text(['rev-parse', `${tip}^{tree}`])) ? tip : undefined;
    tip = same ?? (await git.commitTree(tree, tip ? [tip] : [], message));
    squashed.push({ commit: tip, head });
    results.push({ commit: tip, empty: same !== undefined });
  }
  if (!tip || tip === start) return results;

  const incoming = new Set(await changedFiles(git, { from: start ?? emptyTree, to: tip }));
  const inTheWay = (await uncommittedFiles(git)).filter((file) => incoming.has(file));
  if (inTheWay.length > 0) {
    throw new Refusal(
      `Your uncommitted changes are in the way: ${someOf(inTheWay, 50)}. Nothing was changed. Commit or stash them, then merge again.`,
    );
  }
  await git.text([
    'merge',
    '--quiet',
    '--ff-only',
    '--no-squash',
    '--no-autostash',
    '--no-verify-signatures',
    '--no-overwrite-ignore',
    tip,
  ]);
  return results;
}

async function refuseIfBusy(git: Git): Promise<void> {
  const folder = await git.text(['rev-parse', '--absolute-git-dir']);
  const has = (name: string): boolean => fs.existsSync(path.join(folder, name));
  if (has('index.lock')) {
    throw new Refusal(
      `Another git command holds ${path.join(folder, 'index.lock')}. Nothing was changed. Merge again once it ends, or remove that file if none is running.`,
    );
  }
  if (['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'].some(has)) {
    throw new Refusal(
      'Your checkout is in the middle of a merge or rebase. Nothing was changed. Finish or abort that first.',
    );
  }
}
