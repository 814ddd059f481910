// How the processes of an attempt are known.

import type { Attempt } from '../state/attempt.ts';
import type { Directory } from '../state/directory.ts';
import { isElsewhere } from '../state/files.ts';
import { digestOf } from '../text/digest.ts';
import { MARKER } from './environment.ts';
import type { Tree } from './tree.ts';

/** The same for each attempt of a task, so that one whose record was lost can still be found. */
export const markerOf = (dir: Directory, id: string): string => digestOf(dir.taskFile(id), 24);

/** Whether the attempt is on record here only because this state directory is a copy of the one that runs it. */
export const isCopied = (dir: Directory, { startedIn }: Partial<Attempt>): boolean => isElsewhere(startedIn, dir.root);

export function treeOf(dir: Directory, id: string, attempt: Partial<Attempt> = {}): Tree {
  const { pid = -1, pidStart = '' } = isCopied(dir, attempt) ? {} : attempt;
  return { supervisor: { pid, start: pidStart }, marker: `${MARKER}=${markerOf(dir, id)}` };
}
