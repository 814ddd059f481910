import { currentWindows, needsPerson, restFor } from '../providers/rest-policy.ts';
import type { Entry } from '../state/chain.ts';
import type { Rest } from '../state/provider-record.ts';
import { isErrand, openAttempt, type Task } from '../state/task.ts';
import type { World } from './world.ts';

/** Why a provider cannot take work now. `until` is when it will be able to without anyone acting. */
export type Obstacle = { entry: Entry; host?: string; until?: number } & (
  | { type: 'excluded' | 'busy' | 'reserved' | 'away' }
  | { type: 'missing'; reason: string }
  | { type: 'rest'; rest: Rest }
);

/** How many attempts each provider is running, here or on one worker. */
export function currentLoad(world: World, host?: string): Map<string, number> {
  const load = new Map<string, number>();
  for (const task of world.tasks) {
    const { provider, host: where } = openAttempt(task) ?? world.launching.get(task.taskId) ?? {};
    if (provider && where === host) load.set(provider, (load.get(provider) ?? 0) + 1);
  }
  return load;
}

/** The flags of the last `run` were meant for the queue, and not for an errand. */
export const worldOf = (task: Task, world: World): World => (isErrand(task) ? { ...world, only: undefined } : world);

export function obstacleTo(
  entry: Entry,
  world: World,
  load: ReadonlyMap<string, number>,
  foreground: boolean,
): Obstacle | undefined {
  const provider = world.providers.get(entry.provider);
  if (!provider || provider.missing) return { entry, type: 'missing', reason: provider?.missing ?? 'it is unknown' };
  if (world.only && !world.only.includes(entry.provider)) return { entry, type: 'excluded' };
  const running = load.get(entry.provider) ?? 0;
  const rest = restFor(provider.record, entry.model ?? provider.model, world.now);
  if (rest) {
    const end = rest.until === undefined ? undefined : Date.parse(rest.until);
    // One that is down gets a single new try when its hour is up.
    const mayTry = needsPerson(rest) && end !== undefined && end <= world.now;
    if (!mayTry) return { entry, type: 'rest', rest, until: needsPerson(rest) ? undefined : end };
    if (running > 0) return { entry, type: 'busy' };
  }
  const low = foreground
    ? []
    : currentWindows(provider.record, world.now).filter(({ percentLeft }) => percentLeft < (provider.reserve ?? 0));
  if (low.length > 0) return { entry, type: 'reserved', until: Math.max(...low.map(({ resetAt }) => resetAt)) };
  return running >= (provider.maxParallel ?? Infinity) ? { entry, type: 'busy' } : undefined;
}
