// A provider host is a program that has offered providers of its own through the library. Each has a file in run/.
import * as z from 'zod/mini';
import type { Directory } from './directory.ts';
import { identitySchema } from './fields.ts';
import { listFolder, removeFile, writeAtomic } from './files.ts';
import { SKILLS } from './task.ts';
import { readRecord } from './validate.ts';

const providerHostSchema = z.lazy(() =>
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

export type ProviderHostRecord = z.output<typeof providerHostSchema>;

const hostFile = (dir: Directory, id: string): string => dir.path('run', `guest.${id}.json`);

export const readProviderHosts = (dir: Directory): ProviderHostRecord[] =>
  listFolder(dir.path('run')).flatMap(
    (name) => (name.startsWith('guest.') && readRecord(dir.path('run', name), providerHostSchema)) || [],
  );

export function writeProviderHost(dir: Directory, host: ProviderHostRecord): void {
  writeAtomic(hostFile(dir, host.id), JSON.stringify(host));
}

export const removeProviderHost = (dir: Directory, { id }: ProviderHostRecord): void => removeFile(hostFile(dir, id));
