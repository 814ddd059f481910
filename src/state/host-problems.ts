// What the daemon's last round at the code host could not do.

import * as z from 'zod/mini';
import type { Directory } from './directory.ts';
import { writeAtomic } from './files.ts';
import { readRecord } from './validate.ts';

export const hostProblemsFile = (dir: Directory): string => dir.path('run', 'code-host.json');

export const readHostProblems = (dir: Directory): string[] =>
  readRecord(hostProblemsFile(dir), z.array(z.string())) ?? [];

export function writeHostProblems(dir: Directory, problems: readonly string[]): void {
  writeAtomic(hostProblemsFile(dir), JSON.stringify(problems));
}
