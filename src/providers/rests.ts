import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { withLock } from '../process/lock.ts';
import { writeAtomic } from '../state/files.ts';
import { providersFolder } from '../state/places.ts';
import { SKILLS } from '../state/settings.ts';
import { FAULTS } from '../state/task.ts';
import { readRecord } from '../state/validate.ts';

const time = z.iso.datetime();

const restSchema = z.object({
  /** `manual` is `providers down`, and `overage` is paid use beyond a subscription. */
  cause: z.enum([...FAULTS, 'manual', 'overage']),
  reason: z.string(),
  since: time,
  /** When it returns or, if a person must act, when it gets one new try. Absent: only `providers up` ends it. */
  until: z.optional(time),
  /** How many times in a row it was limited again on its return. */
  repeats: z.int(),
  /** The model that is capped, when the others are free. */
  model: z.optional(z.string()),
  /** The model names that were asked for when that cap was met. Empty text is the CLI's default. */
  askedAs: z.optional(z.array(z.string())),
});

const windowSchema = z.object({ name: z.string(), percentUsed: z.number(), resetAt: z.optional(time) });

const recordSchema = z.object({
  rests: z._default(z.array(restSchema), () => []),
  /** The latest result of each eval case, by its name. */
  evals: z.optional(z.record(z.string(), z.object({ skill: z.enum(SKILLS), passed: z.boolean(), at: time }))),
  reading: z.optional(z.object({ at: time, windows: z.array(windowSchema) })),
});

export type Rest = z.output<typeof restSchema>;
/** What is known about one of the user's accounts. */
export type ProviderRecord = z.output<typeof recordSchema>;

const recordFile = (name: string): string => path.join(providersFolder(), `${name}.json`);

export const readProviderRecord = (name: string): ProviderRecord =>
  readRecord(recordFile(name), recordSchema) ?? { rests: [] };

/** Every project's daemon writes here, so a change is made under a lock, on what is on disk by then. */
export async function updateProviderRecord(
  name: string,
  change: (record: ProviderRecord) => ProviderRecord,
): Promise<void> {
  const before = readProviderRecord(name);
  if (JSON.stringify(change(before)) === JSON.stringify(before)) return;
  const locks = path.join(providersFolder(), '..', 'lock');
  for (const folder of [providersFolder(), locks]) fs.mkdirSync(folder, { recursive: true });
  await withLock(locks, () =>
    writeAtomic(recordFile(name), `${JSON.stringify(change(readProviderRecord(name)), null, 2)}\n`),
  );
}
