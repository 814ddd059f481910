import fs from 'node:fs';
import path from 'node:path';
import { lstatOf, realPath } from '../state/files.ts';
import { boxOf } from '../state/source.ts';
import { MAX_TASK_FILE, type Task } from '../state/task.ts';
import type { Workspace } from './locate.ts';

/** The bytes of UTF-16 and of CRLF are left out, so that a checkout can be compared with its commit. */
const bare = (bytes: string): string => bytes.replace(/[\0\r]/g, '');
const unticked = (bytes: string): string => bare(bytes).replace(/\[[ xX~/-]?\]/g, '[]');

/**
 * Agents tick their boxes out of habit, and git takes ticks on neighbouring lines for a conflict. With --tick the merge
 * does it, so a list in which the agent has changed nothing but boxes is put back.
 */
export async function undoOwnTicks({ repository, worktree }: Workspace, task: Task): Promise<void> {
  const box = boxOf(task);
  if (!box || !repository || !worktree) return;
  const name = path.join(repository.prefix, box.file);
  const file = path.join(realPath(worktree.top), name);
  const stats = lstatOf(file);
  if (name.startsWith('../') || !stats?.isFile() || stats.size > MAX_TASK_FILE || realPath(file) !== file) return;
  const { code, stdout: before } = await repository.git.result(['cat-file', '--filters', `${task.head}:${name}`], {
    allow: [128],
    encoding: 'latin1',
    whole: true,
  });
  const now = fs.readFileSync(file, 'latin1');
  if (code !== 0 || bare(now) === bare(before) || unticked(now) !== unticked(before)) return;
  // Replaced, since the agent may have made it a hard link to a file elsewhere.
  fs.rmSync(file);
  fs.writeFileSync(file, before, { encoding: 'latin1', mode: stats.mode });
}
