// Puts back a checkout that git was moving when it died. The user may have worked in it since.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lstatOf, removeEmptyFolder, removeFile, signature, statOf } from '../state/files.ts';
import { MINUTE, SECOND } from '../text/time.ts';
import { setEntries } from './combine.ts';
import { changedFiles, type FileChange, fileChanges, type Range } from './diff.ts';
import type { Git } from './git.ts';
import { foldersOf } from './land.ts';
import { type Repository, uncommittedFiles } from './repository.ts';

/** Removes the index's lock if it is the one that a git, started at that time and then killed, must have left. */
export async function removeDeadLock({ gitFolder }: Repository, startedAt: number): Promise<void> {
  const lock = path.join(gitFolder, 'index.lock');
  const before = signature(lock);
  const made = statOf(lock);
  // git takes it at once, and writes to it only at the very end. File times lag the clock a little.
  if (!made || made.size > 0 || made.mtimeMs < startedAt - SECOND || made.mtimeMs > startedAt + MINUTE) return;
  // An editor's git may be holding it for a moment.
  await sleep(SECOND);
  if (signature(lock) === before) removeFile(lock);
}

/** The move's files had no uncommitted changes when it began. Any that now hold something else are the user's, and stay. */
export async function undoCheckout(repository: Repository, move: Range): Promise<void> {
  const { git } = repository;
  const head = (await git.commit('HEAD')) ?? (await git.emptyTree());
  const committedSince = new Set(await changedFiles(git, { from: move.from, to: head }));
  const uncommitted = new Set(await uncommittedFiles(git));
  const differing = await filesThatDiffer(repository, move.to);
  const written: FileChange[] = [];
  for (const change of await fileChanges(git, move)) {
    const { file, before, after } = change;
    const stats = lstatOf(path.join(git.cwd, file));
    const isThere = stats !== undefined && !stats.isDirectory();
    // A new file may be one that git ignores.
    if (committedSince.has(file) || !(uncommitted.has(file) || (isThere && !before))) continue;
    if (!isThere || (after && (!differing.has(file) || (stats.isFile() && (await isStartOf(git, move.to, file))))))
      written.push(change);
  }
  if (written.length === 0) return;

  await setEntries(
    git,
    written.map(({ file, before }) => ({ file, entry: before })),
    move.to.length,
  );
  for (const { file } of written) {
    const target = path.join(git.cwd, file);
    if (!lstatOf(target)?.isDirectory()) removeFile(target);
  }
  for (const { file } of written.filter(({ before }) => !before))
    for (const folder of foldersOf(file).reverse()) removeEmptyFolder(path.join(git.cwd, folder));
  // Without --force, so that nothing of the user's gives way. Exit status 1 says that something was in the way.
  const restored = written.flatMap(({ file, before }) => (before ? `${file}\0` : []));
  await git.text(['checkout-index', '--quiet', '--index', '-z', '--stdin'], { input: restored.join(''), allow: [1] });
}

/** The working files that are not as they are in a commit. */
function filesThatDiffer({ git, gitFolder }: Repository, commit: string): Promise<Set<string>> {
  return git.withIndex(path.join(gitFolder, `index.${process.pid}`), async (aside) => {
    await aside.text(['read-tree', commit]);
    await aside.text(['update-index', '-q', '--refresh'], { allow: [1] });
    return new Set(await aside.list(['diff-files', '-z', '--name-only']));
  });
}

/** Whether the file is one that git had only begun to write. */
async function isStartOf(git: Git, commit: string, file: string): Promise<boolean> {
  const part = fs.readFileSync(path.join(git.cwd, file), 'latin1');
  const options = { encoding: 'latin1', limit: part.length + 1 } as const;
  return !part || (await git.text(['cat-file', '--filters', `${commit}:${file}`], options)).startsWith(part);
}
