import fs from 'node:fs';
import { isCopied, treeOf } from '../process/attempt-tree.ts';
import { isAlive } from '../process/identity.ts';
import type { Dialect } from '../providers/adapter.ts';
import { Output } from '../providers/output.ts';
import { OWN_EVENTS } from '../providers/own-events.ts';
import type { Roster } from '../providers/roster.ts';
import { COMMAND, VENDORS } from '../providers/vendors.ts';
import type { Directory } from '../state/directory.ts';
import { readProviderHosts } from '../state/provider-hosts.ts';
import type { Attempt } from '../state/task.ts';

/** Whether the attempt's supervisor, or the program that runs an external one, is still there. */
export function isHeld(dir: Directory, id: string, attempt: Attempt): boolean {
  const { external, host } = attempt;
  if (isCopied(dir, attempt)) return false;
  // Only the cluster can tell that a worker has gone, and it leaves a sentinel when one has.
  if (host) return !fs.existsSync(dir.taskFile(id, 'done'));
  if (external?.guest && !readProviderHosts(dir).some((guest) => guest.id === external.guest && guest.process))
    return false;
  return isAlive(external ?? treeOf(dir, id, attempt).supervisor);
}

export function dialectOf({ provider = '', api, external }: Attempt, roster?: Roster): Dialect {
  if (api || external) return OWN_EVENTS;
  return (!roster?.get(provider)?.settings.command && VENDORS.get(provider)) || COMMAND;
}

export function outputOf(dir: Directory, id: string, number: number, dialect: Dialect): Output {
  return new Output(dialect, {
    stdout: dir.attemptFile(id, number, 'log'),
    stderr: dir.attemptFile(id, number, 'err'),
  });
}
