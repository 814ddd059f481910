// What `merge --ready` has come to.

import { idsOf } from '../state/batch.ts';
import type { Directory } from '../state/directory.ts';
import type { Reply } from '../state/requests.ts';
import { isBatch } from '../state/task.ts';
import { TaskStore } from '../state/task-store.ts';
import type { LeftOutReport } from './batch.ts';
import type { Asked } from './left-out.ts';
import { type Resolved, resolvedIn } from './resolved.ts';

export interface Landed {
  taskIds: string[];
  /** Whether the tree that landed has passed verify. */
  tested: boolean;
  flaky: boolean;
  resolved: Resolved[];
  leftOut: LeftOutReport[];
  /** Whether a task that was named or accepted, or every task that was tried, is among those. */
  fellShort: boolean;
  remarks: string[];
}

export async function landed(dir: Directory, reply: Reply, asked: Asked): Promise<Landed> {
  const { taskIds, remarks, isAll } = reply;
  const store = new TaskStore(dir);
  const batch = [reply.batch ? store.load(reply.batch) : undefined].find(isBatch);
  const { leftOut: found = [], gates, flaky = false } = batch?.batchRound ?? {};
  const wasAsked = (id: string): boolean => asked.named.includes(id) || asked.accepted === true;
  return {
    taskIds,
    tested: taskIds.length > 0 && gates !== undefined,
    flaky,
    resolved: batch && taskIds.length > 0 ? resolvedIn(store, batch) : [],
    // Loaded only when it is needed, since landing is meant to be quick.
    leftOut: isAll ? [] : await (await import('./left-out.ts')).leftOutOfMerge(dir, batch, taskIds, asked),
    fellShort: found.length > 0 && (taskIds.length === 0 || idsOf(found).some(wasAsked)),
    remarks,
  };
}
