import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../state/errors.ts';
import { someOf } from '../text/plain.ts';
import { type Squashed, tryMerge } from './combine.ts';
import { changedFiles } from './diff.ts';
import type { Git } from './git.ts';
import { ignoredFiles, UNFINISHED, uncommittedFiles } from './repository.ts';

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
    const { tree, conflicts, empty } = tip
      ? await tryMerge(git, tip, head, squashed)
      : { tree: `${head}^{tree}`, conflicts: [], empty: false };
    if (conflicts.length > 0) throw new Refusal(onConflict(conflicts));
    if (!tip || !empty) tip = await git.commitTree(tree, tip ? [tip] : [], message);
    squashed.push({ commit: tip, head });
    results.push({ commit: tip, empty });
  }
  if (!tip || tip === start) return results;

  const inTheWay = await filesInTheWay(git, await changedFiles(git, { from: start ?? emptyTree, to: tip }));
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

/** The user's files that would be overwritten, also by a folder of the same name, or a file of their folder's. */
async function filesInTheWay(git: Git, incoming: readonly string[]): Promise<string[]> {
  const foldersOf = (file: string): string[] => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index));
  const files = new Set(incoming);
  const folders = new Set(incoming.flatMap(foldersOf));
  return [...(await uncommittedFiles(git)), ...(await ignoredFiles(git))].filter(
    (file) => files.has(file) || folders.has(file) || foldersOf(file).some((folder) => files.has(folder)),
  );
}

async function refuseIfBusy(git: Git): Promise<void> {
  const branch = await git.text(['symbolic-ref', '--quiet', 'HEAD'], { allow: [1] });
  const present = async (names: string[]): Promise<string | undefined> => {
    const files = await git.text(['rev-parse', ...names.flatMap((name) => ['--git-path', name])]);
    return files
      .split('\n')
      .map((file) => path.resolve(git.cwd, file))
      .find((file) => fs.existsSync(file));
  };
  // git changes the files before it finds that it cannot move the branch.
  const lock = await present(['index', 'HEAD', branch || 'HEAD'].map((name) => `${name}.lock`));
  if (lock) {
    throw new Refusal(
      `Another git command holds ${lock}. Nothing was changed. Merge again once it ends, or remove that file if none is running.`,
    );
  }
  if (await present(UNFINISHED)) {
    throw new Refusal(
      'Your checkout is in the middle of a merge or rebase. Nothing was changed. Finish or abort that first.',
    );
  }
}
