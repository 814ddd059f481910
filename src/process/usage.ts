import { setTimeout as sleep } from 'node:timers/promises';
import pidusage from 'pidusage';
import { members, type Tree } from './tree.ts';

export interface Usage {
  /** Percent of one core. */
  cpu: number;
  /** Resident bytes. */
  memory: number;
}

/** Over the attempt's whole tree. For display only. */
export async function usageOf(tree: Tree): Promise<Usage> {
  const pids = members(tree).map(({ pid }) => pid);
  // Asked one by one, since a process that has just ended fails the whole call.
  const sample = () => Promise.all(pids.map((pid) => pidusage(pid).catch(() => undefined)));
  // The first reading is an average over the process's life. The second covers only the time between them.
  await sample();
  await sleep(100);
  const readings = await sample();
  const sum = (kind: keyof Usage): number => readings.reduce((total, reading) => total + (reading?.[kind] || 0), 0);
  return { cpu: sum('cpu'), memory: sum('memory') };
}
