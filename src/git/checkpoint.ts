import fs from 'node:fs';
import path from 'node:path';
import { ifPresent } from '../state/files.ts';
import { NOTES_FILE } from '../state/notes.ts';
import type { Git } from './git.ts';
import { uncommittedFiles } from './repository.ts';
import type { Excluded, Worktree } from './worktree.ts';

function stamp(worktree: Worktree, file: string): string {
  const stats = ifPresent(() => fs.lstatSync(path.join(worktree.top, file)));
  return stats ? `${stats.size}:${stats.mtimeMs}` : 'deleted';
}

/** Whether a file, named from the top of the worktree, is the agent's work. */
function workFilter(worktree: Worktree): (file: string) => boolean {
  const excluded = new Map(Object.entries(worktree.excluded));
  return (file) => {
    const mark = excluded.get(file);
    return (
      path.basename(file) !== NOTES_FILE && (mark === undefined || (mark !== true && mark !== stamp(worktree, file)))
    );
  };
}

/** Work that is in the worktree and not on its branch. */
export async function unsavedWork(worktree: Worktree): Promise<string[]> {
  return (await uncommittedFiles(worktree.git)).filter(workFilter(worktree));
}

/** Keeps what a command left behind out of commits: until an agent changes it or, with `forGood`, new files always. */
export async function excludeLeftovers(worktree: Worktree, { forGood = false } = {}): Promise<void> {
  const untracked = new Set(
    forGood ? await worktree.git.list(['ls-files', '-z', '--others', '--exclude-standard']) : [],
  );
  const files = (await unsavedWork(worktree)).map((file): [string, Excluded[string]] => [
    file,
    untracked.has(file) || stamp(worktree, file),
  ]);
  if (files.length > 0) worktree.excluded = { ...worktree.excluded, ...Object.fromEntries(files) };
}

/** The tree of `parent`, with the working files that pass `keep` laid over it. Stages them in the index that `git` uses. */
export async function writeTree(git: Git, parent: string, keep: (file: string) => boolean): Promise<string> {
  await git.text(['read-tree', '--reset', parent]);
  const files = await git.list(['ls-files', '-z', '--modified', '--deleted', '--others', '--exclude-standard']);
  // A name that ends in a slash is a repository of its own, which a commit cannot hold.
  const input = files.filter((file) => !file.endsWith('/') && keep(file)).map((file) => `${file}\0`);
  if (input.length > 0)
    await git.text(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input: input.join('') });
  return git.text(['write-tree']);
}

/**
 * Commits the worktree to `ref`, whatever the agent did with git, and leaves it checked out there. `last` is the
 * previous checkpoint. Only plumbing is used, on a private index, so no hook, signing prompt or lock file can stop it.
 * The agent's processes must be gone.
 */
export async function checkpoint(
  worktree: Worktree,
  ref: string,
  last: string,
  message: string,
): Promise<{ head: string; changed: boolean }> {
  const { admin, top } = worktree;
  const index = path.join(admin, `index.${process.pid}`);
  const git = worktree.git.with({ GIT_INDEX_FILE: index });
  for (const stale of [`${index}.lock`, ...['index.lock', 'HEAD.lock'].map((name) => path.join(admin, name))])
    fs.rmSync(stale, { force: true });
  // The copy keeps its time, by which git knows which files it must read again.
  ifPresent(() => fs.cpSync(path.join(admin, 'index'), index, { preserveTimestamps: true }));

  const parents = await parentsFor(worktree, ref, last);
  const [first = last] = parents;
  const tree = await writeTree(git, first, workFilter(worktree));
  const [firstTree, lastTree] = (await git.text(['rev-parse', `${first}^{tree}`, `${last}^{tree}`])).split('\n');
  const head = tree === firstTree && parents.length === 1 ? first : await git.commitTree(tree, parents, message);
  await git.text(['update-ref', ref, head]);

  fs.renameSync(index, path.join(admin, 'index'));
  if (fs.readFileSync(path.join(admin, 'HEAD'), 'utf8') !== `ref: ${ref}\n`)
    await git.text(['symbolic-ref', 'HEAD', ref]);
  for (const name of ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'rebase-merge', 'rebase-apply'])
    fs.rmSync(path.join(admin, name), { force: true, recursive: true });
  if (!fs.existsSync(path.join(top, '.git'))) fs.writeFileSync(path.join(top, '.git'), `gitdir: ${admin}\n`);
  return { head, changed: tree !== lastTree };
}

/** The agent's own commits are kept, on whichever branch it made them, unless they hold a file that must stay out. */
async function parentsFor(worktree: Worktree, ref: string, last: string): Promise<string[]> {
  const { git } = worktree;
  const [tip = last, head = tip] = await Promise.all([git.commit(ref), git.commit('HEAD')]);
  if (tip === last && head === last) return [last];
  const touched = await git.list(['log', '-z', '--format=', '--name-only', '--no-renames', tip, head, `^${last}`]);
  const { excluded } = worktree;
  if (touched.some((file) => excluded[file] === true || path.basename(file) === NOTES_FILE)) return [last];
  // A branch that the agent reset must not lose the earlier holders' commits.
  const independent = (await git.text(['merge-base', '--independent', head, tip, last])).split('\n');
  return [...new Set([head, tip, last])].filter((commit) => independent.includes(commit));
}
