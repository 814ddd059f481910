import { durationOf } from '../config/when.ts';
import type { Directory } from '../state/directory.ts';
import { ask } from './ask.ts';

export async function prune(dir: Directory, olderThan: string): Promise<{ removed: string[]; remarks: string[] }> {
  const before = Date.now() - durationOf(olderThan, '--older-than');
  const { taskIds = [], remarks = [] } = dir.exists() ? await ask(dir, { type: 'prune', before }) : {};
  return { removed: taskIds, remarks };
}
