// What the user has allowed for one project. Only their own settings file may say it, so a cloned repository cannot.

import path from 'node:path';
import * as z from 'zod/mini';
import type { Directory } from '../state/directory.ts';
import { realPath } from '../state/files.ts';
import { DEFAULT_AGENT } from '../state/task.ts';
import { expandHome } from '../state/user-folders.ts';
import { filledText, table, timeLimit } from '../state/validate.ts';
import { MINUTE } from '../text/time.ts';

const fields = {
  routines: z.boolean(),
  pull_requests: z.boolean(),
  label: filledText.check(z.trim()),
  issue_agent: filledText.check(z.trim(), z.toLowerCase()),
  sync_every: timeLimit,
};

export const PROJECT_KEYS = Object.keys(fields);

const entrySchema = z.partial(table(fields));

export type ProjectSettings = Required<z.output<typeof entrySchema>>;

export const PROJECT_DEFAULTS: ProjectSettings = {
  routines: false,
  pull_requests: false,
  label: 'nightq',
  issue_agent: DEFAULT_AGENT,
  sync_every: 5 * MINUTE,
};

/** A relative path would name whichever project the command was run in. */
const projectPath = z
  .string()
  .check(
    z.refine(
      (folder) => path.isAbsolute(expandHome(folder)),
      'must be the whole path of a project, as in [projects."~/code/shop"].',
    ),
  );

export const projectsSchema = z.record(projectPath, entrySchema);

/** An entry is for that one folder, and not for the projects inside it. */
export function projectEntry(
  projects: z.output<typeof projectsSchema> = {},
  dir?: Directory,
): Partial<ProjectSettings> {
  const own = Object.entries(projects).filter(([folder]) => dir && isSameFolder(expandHome(folder), dir.project));
  return Object.assign({}, ...own.map(([, entry]) => entry));
}

function isSameFolder(one: string, other: string): boolean {
  try {
    return realPath(one) === realPath(other);
  } catch {
    // Another project's folder may be out of reach, which is no reason to stop this one.
    return false;
  }
}

/** The heading under which the user's file speaks of this project. */
export const projectHeading = (dir?: Directory): string =>
  `[projects.${JSON.stringify(dir?.project ?? '<path of the project>')}]`;
