import { durationOf } from '../config/when.ts';
import type { Directory } from '../state/directory.ts';
import { ask } from './ask.ts';

/** With `merged`, only the tasks whose branch has been merged. */
export async function prune(
  dir: Directory,
  olderThan: string,
  { merged = false } = {},
): Promise<{ removed: string[]; remarks: string[] }> {
  const before = Date.now() - durationOf(olderThan, '--older-than');
  const type = merged ? 'prune-merged' : 'prune';
  const { taskIds = [], remarks = [] } = dir.exists() ? await ask(dir, { type, before }) : {};
  return { removed: taskIds, remarks };
}
