// A checkout with a repository of its own, which borrows the user's objects. What runs in it may do as it likes with git
// there, and nightq never reads that repository again: its settings could name a program for git to run.

import fs from 'node:fs';
import path from 'node:path';
import { ifPresent } from '../state/files.ts';
import { Git } from './git.ts';
import type { Repository } from './repository.ts';

const BRANCH = 'refs/heads/nightq-trial';
const WHOLE_INDEX = [
  '-c',
  'core.sparseCheckout=false',
  '-c',
  'core.splitIndex=false',
  '-c',
  'core.untrackedCache=false',
];

/** Where the checkout in `folder` looks for the user's objects. A sandbox that hides their checkout shows them there. */
export const objectsLink = (folder: string): string => path.join(folder, '.objects');

/** Returns a git for `top` that goes by the user's repository, and by an index that is kept in `folder`. */
export async function checkOutPrivately(
  repository: Repository,
  commit: string,
  folder: string,
  top: string,
): Promise<Git> {
  const own = path.join(top, '.git');
  const index = path.join(folder, '.index');
  fs.mkdirSync(top, { recursive: true });
  // The user's repository writes the files, since it has the filters and keys of git-crypt or LFS.
  const git = new Git(top, { GIT_DIR: repository.gitFolder, GIT_WORK_TREE: top, GIT_INDEX_FILE: index });
  const [refs, origin] = await Promise.all([
    git.text(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags']),
    git.text(['config', 'remote.origin.url'], { allow: [1] }),
    git.text([...WHOLE_INDEX, 'read-tree', '--reset', '-u', commit]),
  ]);
  const files = {
    HEAD: `ref: ${BRANCH}`,
    [BRANCH]: commit,
    // For `git describe`, and for a suite that compares with the base.
    'packed-refs': refs,
    'objects/info/alternates': objectsLink(folder),
    config: [
      commit.length > 40 ? '[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256' : '',
      // A submodule's address may be relative to this one.
      origin && `[remote "origin"]\nurl = ${JSON.stringify(origin.replace(/^(https?:\/\/)[^/]+@/, '$1'))}`,
    ].join('\n'),
  };
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(own, name)), { recursive: true });
    if (text) fs.writeFileSync(path.join(own, name), `${text}\n`);
  }
  for (const name of ['hooks', 'info']) fs.mkdirSync(path.join(own, name));
  for (const name of ['shallow', 'info/exclude'])
    ifPresent(() => fs.copyFileSync(path.join(repository.common, name), path.join(own, name)));
  fs.symlinkSync(path.join(repository.common, 'objects'), objectsLink(folder));
  fs.copyFileSync(index, path.join(own, 'index'));
  // git reads again each file that is as new as the index, and without the filters would find it changed.
  const later = new Date(Date.now() + 1000);
  fs.utimesSync(path.join(own, 'index'), later, later);
  return git;
}

/** Tracked files that differ from the index. Unlike `status`, this runs nothing in a submodule. */
export const modifiedFiles = (git: Git): Promise<string[]> => git.list(['ls-files', '-z', '--modified']);

/** Ignored ones too. A folder with nothing tracked in it is one entry. */
export async function untrackedFiles(git: Git): Promise<string[]> {
  return (await git.list(['ls-files', '-z', '--others', '--directory'])).map((name) => name.replace(/\/$/, ''));
}

/** The index's tree, with those changed and new files that are wanted. */
export async function treeWith(git: Git, wanted: (file: string) => boolean): Promise<string> {
  const files = (await git.list(['ls-files', '-z', '--modified', '--others', '--exclude-standard'])).filter(wanted);
  const input = files.map((file) => `${file}\0`).join('');
  await git.text(['update-index', '--add', '--remove', '-z', '--stdin'], { input });
  return git.text(['write-tree']);
}
