import type { Identity } from '../process/identity.ts';
import { lockHolder } from '../process/lock.ts';
import type { Directory } from '../state/directory.ts';
import type { DaemonNotice } from '../state/run-state.ts';
import { readDaemonNotice } from '../state/run-state.ts';

export type RunningDaemon = Identity & Omit<DaemonNotice, 'pid'>;

export function findDaemon(dir: Directory): RunningDaemon | undefined {
  const holder = lockHolder(dir.path('run'));
  if (holder?.role !== 'daemon') return undefined;
  const notice = readDaemonNotice(dir);
  const starting = { open: false, serving: [], problems: [], apis: {}, path: process.env.PATH ?? '' };
  return { ...(notice?.pid === holder.pid ? notice : starting), pid: holder.pid, start: holder.start };
}
