import { errorCode } from '../state/errors.ts';
import { processes } from './table.ts';

/** PIDs are reused, so a process is known by its start time too. */
export interface Identity {
  pid: number;
  start: string;
}

export function identify(pid: number): Identity {
  const found = processes.find(pid);
  if (!found) throw new Error(`process ${pid} ended as it started`);
  return { pid, start: found.start };
}

export const isAlive = ({ pid, start }: Identity, table = processes): boolean => table.find(pid)?.start === start;

/** Never signals a stranger. */
export function signal(target: Identity, name: NodeJS.Signals, table = processes): void {
  try {
    if (isAlive(target, table)) process.kill(target.pid, name);
  } catch (error) {
    if (errorCode(error) !== 'ESRCH' && errorCode(error) !== 'EPERM') throw error;
  }
}
