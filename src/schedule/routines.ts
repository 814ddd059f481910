// When a routine is due.

import { nextTime, type Routine } from '../config/routines.ts';
import type { RoutineRecord } from '../state/routine-records.ts';
import { DAY } from '../text/time.ts';

/**
 * A routine that is new, or has a new pattern, has missed nothing. A clock that is put back a little repeats no time, and
 * one that was days ahead does not stop the routine for that long.
 */
export function recordFor({ name, cron }: Routine, records: readonly RoutineRecord[], now: number): RoutineRecord {
  const known = records.find((record) => record.name === name && record.cron === cron);
  return known && known.upTo <= now + DAY ? known : { name, cron, upTo: now };
}

/** The first time that has not been dealt with. If it is past, it stands for all that have been missed since. */
export const dueAt = ({ cron, upTo }: RoutineRecord): number => nextTime(cron, upTo) ?? Infinity;
