// What status, run and check say of routines.

import { projectHeading } from '../config/projects.ts';
import type { Settings } from '../config/settings.ts';
import { type Configuration, findAgent } from '../rules/configuration.ts';
import { dueAt, recordFor } from '../schedule/routines.ts';
import type { Directory } from '../state/directory.ts';
import { readRoutineRecords } from '../state/routine-records.ts';
import type { Problem } from '../state/task-store.ts';
import { userSettingsFile } from '../state/user-folders.ts';
import { oneLine, someOf } from '../text/plain.ts';
import { suggest } from '../text/suggest.ts';
import { clock } from '../text/time.ts';

const quoted = ({ name }: { name: string }): string => `'${oneLine(name, 60)}'`;

export function explainRoutines(dir: Directory, { routine: routines }: Settings, now = Date.now()): string[] {
  const records = routines.length > 0 ? readRoutineRecords(dir) : [];
  return routines.map((routine) => {
    const record = recordFor(routine, records, now);
    const time = dueAt(record);
    if (time === Infinity) return `Routine ${quoted(routine)} has no time left to come.`;
    if (time <= now)
      return `Routine ${quoted(routine)} was due at ${clock(time)}, and is queued once the queue is open.`;
    const last = record.heldBy ? ` Its last time was passed over, as ${record.heldBy} was unfinished or unmerged.` : '';
    return `Routine ${quoted(routine)} is next due at ${clock(time)}.${last}`;
  });
}

export function withheldRoutines(dir: Directory, { settings }: Configuration): Problem[] {
  if (settings.withheldRoutines.length === 0) return [];
  const file = dir.relative(dir.settingsFile);
  const names = someOf(settings.withheldRoutines.map(quoted), 5);
  const how = `put routines = true under ${projectHeading(dir)} in ${userSettingsFile()}`;
  return [
    {
      file,
      message: `The routines in ${file} (${names}) do not run, since you have not allowed them. Read them, then ${how}, or routines = false to leave them off.`,
    },
  ];
}

export const brokenRoutines = (dir: Directory, configuration: Configuration): Problem[] =>
  configuration.settings.routine
    .filter(({ agent }) => !findAgent(agent, configuration))
    .map((routine) => ({
      file: configuration.settings.project.routines ? dir.relative(dir.settingsFile) : userSettingsFile(),
      message: `Routine ${quoted(routine)} cannot run, since this project has no agent '${oneLine(routine.agent, 60)}'.${suggest(routine.agent, [...configuration.agents.keys()])} List them with: agents type`,
    }));
