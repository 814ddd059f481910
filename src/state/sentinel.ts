import * as z from 'zod/mini';
import type { Directory } from './directory.ts';
import { removeFile, statOf, writeAtomic } from './files.ts';
import { readRecord } from './validate.ts';

export const doneSchema = z.object({ attempt: z.int(), exitCode: z.int() });

/** A `.done` file. One with no `attempt` came from a person, an older tool or a power cut. */
export type Done = Partial<z.output<typeof doneSchema>> & { time: number };

export function readDone(dir: Directory, id: string): Done | undefined {
  const file = dir.taskFile(id, 'done');
  const stats = statOf(file);
  return stats && { ...readRecord(file, doneSchema), time: stats.mtimeMs };
}

/** For an attempt that has no supervisor to write it. */
export function writeDone(dir: Directory, id: string, done: z.output<typeof doneSchema>): void {
  writeAtomic(dir.taskFile(id, 'done'), JSON.stringify(done));
}

export const SENTINELS = ['done', 'cancel', 'retry'] as const;
export type Sentinel = (typeof SENTINELS)[number];

export function sentinelOf(fileName: string): { id: string; kind: Sentinel } | undefined {
  const kind = SENTINELS.find((ending) => fileName.endsWith(`.${ending}`));
  return kind && !fileName.startsWith('.') ? { id: fileName.slice(0, -kind.length - 1), kind } : undefined;
}

export function removeSentinel(dir: Directory, id: string, kind: Sentinel): void {
  removeFile(dir.taskFile(id, kind));
}
