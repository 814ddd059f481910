// How far each routine has got. It outlasts the daemon, which is how a time that was missed is noticed.

import * as z from 'zod/mini';
import type { Directory } from './directory.ts';
import { writeAtomic } from './files.ts';
import { readRecord } from './validate.ts';

const recordsSchema = z.lazy(() =>
  z.array(
    z.object({
      name: z.string(),
      cron: z.string(),
      /** Every time up to this one has been dealt with. */
      upTo: z.number(),
      /** The unfinished or unmerged task for which the last time was passed over. */
      heldBy: z.optional(z.string()),
    }),
  ),
);

export type RoutineRecord = z.output<typeof recordsSchema>[number];

const fileOf = (dir: Directory): string => dir.path('run', 'routines.json');

export const readRoutineRecords = (dir: Directory): RoutineRecord[] => readRecord(fileOf(dir), recordsSchema) ?? [];

/** For the lock's holder only. */
export function writeRoutineRecords(dir: Directory, records: readonly RoutineRecord[]): void {
  writeAtomic(fileOf(dir), `${JSON.stringify(records)}\n`);
}
