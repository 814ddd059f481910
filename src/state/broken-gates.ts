// The gates that fail on a base with no agent's work in it. Only the lock's holder writes this.

import * as z from 'zod/mini';
import { MINUTE } from '../text/time.ts';
import type { Directory } from './directory.ts';
import { removeFile, writeAtomic } from './files.ts';
import { readRecord } from './validate.ts';

export const TRY_BASE_EVERY = 15 * MINUTE;

const brokenSchema = () =>
  z.object({
    base: z.string(),
    commit: z.string(),
    gate: z.enum(['setup', 'verify']),
    /** Stands for the settings that the gate ran with. */
    settings: z.string(),
    command: z.optional(z.string()),
    reason: z.string(),
    since: z.number(),
    triedAt: z.number(),
    /** A task has passed the gate there. */
    waived: z.optional(z.boolean()),
    /** A task that has failed at it for good. */
    stoppedBy: z.optional(z.string()),
  });

export type BrokenGate = z.output<ReturnType<typeof brokenSchema>>;

const listSchema = z.lazy(() => z.array(brokenSchema()));

const fileOf = (dir: Directory): string => dir.path('run', 'broken-gates.json');

export const readBrokenGates = (dir: Directory): BrokenGate[] => readRecord(fileOf(dir), listSchema) ?? [];

export function changeBrokenGates(dir: Directory, change: (all: BrokenGate[]) => BrokenGate[]): void {
  const before = readBrokenGates(dir);
  const after = change(before);
  if (JSON.stringify(after) === JSON.stringify(before)) return;
  if (after.length > 0) writeAtomic(fileOf(dir), JSON.stringify(after));
  else removeFile(fileOf(dir));
}
