// The sources of the tasks that `prune` has removed, so that an unticked box or an open issue is not queued again.

import * as z from 'zod/mini';
import type { Directory } from './directory.ts';
import { writeAtomic } from './files.ts';
import { sourceKey, sourceOf, sourceSchema } from './source.ts';
import { STATUSES, type Task } from './task.ts';
import { readRecord } from './validate.ts';

const recordsSchema = z.lazy(() =>
  z.array(z.object({ taskId: z.string(), agent: z.string(), status: z.enum(STATUSES), source: sourceSchema })),
);

export type PrunedSource = z.output<typeof recordsSchema>[number];

const fileOf = (dir: Directory): string => dir.path('run', 'pruned-sources.json');

export const prunedSources = (dir: Directory): PrunedSource[] => readRecord(fileOf(dir), recordsSchema) ?? [];

/** For the lock's holder, before it removes the tasks, which are given oldest first. */
export function rememberSources(dir: Directory, tasks: Iterable<Task>): void {
  const added = [...tasks].flatMap(({ taskId, agent, status, ...rest }): PrunedSource[] => {
    const source = sourceOf(rest);
    if (!source || source.type === 'routine') return [];
    const brief = source.type === 'item' ? { type: source.type, file: source.file, item: source.item } : source;
    return [{ taskId, agent, status, source: brief }];
  });
  if (added.length === 0) return;
  const latest = new Map([...prunedSources(dir), ...added].map((each) => [sourceKey(each.agent, each.source), each]));
  writeAtomic(fileOf(dir), `${JSON.stringify([...latest.values()])}\n`);
}
