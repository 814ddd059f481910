// A guest is a program that has offered providers of its own through the library. Each has a file in run/.
import * as z from 'zod/mini';
import type { Directory } from './directory.ts';
import { listFolder, removeFile, writeAtomic } from './files.ts';
import { identitySchema, SKILLS } from './task.ts';
import { readRecord } from './validate.ts';

const guestSchema = z.lazy(() =>
  z.object({
    id: z.string(),
    /** Absent once it has closed. The file stays while tasks name its providers, so that those are not taken for typos. */
    process: z.optional(identitySchema),
    /** It is `agents worker`, for which the daemon stays. */
    worker: z.optional(z.boolean()),
    providers: z.array(
      z.object({ name: z.string(), skills: z.optional(z.array(z.enum(SKILLS))), judgement: z.optional(z.number()) }),
    ),
  }),
);

export type Guest = z.output<typeof guestSchema>;

const guestFile = (dir: Directory, id: string): string => dir.path('run', `guest.${id}.json`);

export const readGuests = (dir: Directory): Guest[] =>
  listFolder(dir.path('run')).flatMap(
    (name) => (name.startsWith('guest.') && readRecord(dir.path('run', name), guestSchema)) || [],
  );

export function writeGuest(dir: Directory, guest: Guest): void {
  writeAtomic(guestFile(dir, guest.id), JSON.stringify(guest));
}

export const removeGuest = (dir: Directory, { id }: Guest): void => removeFile(guestFile(dir, id));
