// Which state directory a worktree outside the project belongs to. That is written beside it, out of its agent's reach.
import path from 'node:path';
import { readTail, statOf } from './files.ts';

export const ownerFile = (top: string): string => path.join(path.dirname(top), `.${path.basename(top)}.nightq`);

/** Another user's file, in a folder that is shared with them, says nothing. */
export function ownerOf(top: string): string | undefined {
  const stats = statOf(ownerFile(top));
  return (stats?.isFile() && stats.uid === process.geteuid?.() && readTail(ownerFile(top), 8192)) || undefined;
}
