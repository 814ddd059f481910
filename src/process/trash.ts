import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { hiddenName, removeFolder } from '../state/files.ts';
import { stateFolder } from '../state/user-folders.ts';

/** Go's and Bazel's caches are read-only. It takes all that is there, and so whatever a crash has left. */
const EMPTY = 'for each in .*.tmp; do rm -rf "$each" || { chmod -R u+rwX "$each"; rm -rf "$each"; }; done';

/** Takes a folder out of the way at once, and deletes it in the background. That can take as long as a whole suite. */
export async function trash(folder: string): Promise<void> {
  const cwd = stateFolder('trash');
  if (!fs.existsSync(folder)) return;
  try {
    fs.mkdirSync(cwd, { recursive: true, mode: 0o700 });
    fs.renameSync(folder, hiddenName(cwd));
  } catch {
    // It is on another disk, or this one is full.
    return removeFolder(folder);
  }
  spawn('/bin/sh', ['-c', EMPTY], { cwd, env: { PATH: '/usr/bin:/bin' }, detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}
