import { Refusal } from '../state/errors.ts';
import type { Git } from './git.ts';

/** Work that counts as merged, though git's history does not show it so. */
export interface Squashed {
  /** The commit that `merge` made of `head`. Absent when `head` is only what a task started from, and not its to bring. */
  commit?: string;
  head: string;
}

export interface Combined {
  /** Holds conflict markers in the files of `conflicts`. */
  tree: string;
  conflicts: string[];
}

/** Merges two commits without touching any checkout. */
export async function combine(
  git: Git,
  ours: string,
  theirs: string,
  squashed: readonly Squashed[],
): Promise<Combined> {
  const sides = await Promise.all([
    withSquashed(git, ours, theirs, squashed),
    withSquashed(git, theirs, ours, squashed),
  ]);
  const args = [
    'merge-tree',
    '--write-tree',
    '-z',
    '--name-only',
    '--no-messages',
    '--allow-unrelated-histories',
    ...sides,
  ];
  const [tree, ...conflicts] = await git.list(args, { allow: [1, 129] });
  if (!tree || !/^[0-9a-f]+$/.test(tree)) throw new Refusal('Merging needs git 2.38 or later. Upgrade git.');
  return { tree, conflicts };
}

/** A stand-in for `side` whose history shows what it took by squashing, so that those changes do not conflict with themselves. */
async function withSquashed(git: Git, side: string, other: string, squashed: readonly Squashed[]): Promise<string> {
  const heads: string[] = [];
  for (const { commit, head } of squashed) {
    // Where both sides have the squash, it is a better common ancestor than the tip that it was made from.
    const taken = commit
      ? (await git.isAncestor(commit, side)) && !(await git.isAncestor(commit, other)) && (await git.commit(head))
      : !(await git.isAncestor(head, side)) && (await git.isAncestor(head, other));
    if (taken && !heads.includes(head)) heads.push(head);
  }
  return heads.length === 0 ? side : git.commitTree(`${side}^{tree}`, [side, ...heads], 'Stand-in for a merge');
}

/** What merging `head` into `target` would come to. */
export async function tryMerge(
  git: Git,
  target: string,
  head: string,
  squashed: readonly Squashed[],
): Promise<Combined & { empty: boolean }> {
  const merged = await combine(git, target, head, squashed);
  const empty = merged.conflicts.length === 0 && merged.tree === (await git.text(['rev-parse', `${target}^{tree}`]));
  return { ...merged, empty };
}

/** Brings each of `others` into `start` in turn. A conflict is committed with its markers, for an agent to resolve. */
export async function mergeAll(
  git: Git,
  start: string,
  others: readonly string[],
  squashed: readonly Squashed[],
  message: string,
): Promise<{ head: string; conflicts: string[] }> {
  let head = start;
  const conflicts = new Set<string>();
  for (const other of others) {
    if (await git.isAncestor(other, head)) continue;
    if (await git.isAncestor(head, other)) {
      head = other;
      continue;
    }
    const merged = await combine(git, head, other, squashed);
    for (const file of merged.conflicts) conflicts.add(file);
    head = await git.commitTree(
      merged.tree,
      [head, other],
      merged.conflicts.length > 0 ? `${message} (conflicts not yet resolved)` : message,
    );
  }
  return { head, conflicts: [...conflicts] };
}

/** Those of `files` that still hold conflict markers in a commit. */
export async function unresolved(git: Git, commit: string, files: readonly string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const found = await git.list(['grep', '-z', '-l', '-E', '^(<{7}|>{7})( |$)', commit, '--', ...files], { allow: [1] });
  return found.map((name) => name.slice(commit.length + 1));
}
