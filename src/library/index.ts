import { discover } from '../state/discover.ts';
import { Queue } from './queue.ts';
import type { Open } from './types.ts';

export const open: Open = async ({ dir, cwd, providers, onWarning } = {}) => {
  const directory = discover(dir, cwd);
  const guest = providers?.length ? await (await import('./guest.ts')).Guest.arrive(directory, providers) : undefined;
  return new Queue(directory, { guest, onWarning });
};
