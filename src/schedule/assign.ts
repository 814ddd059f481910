// Who gets a goal's work. Everyone else's goes down its chain in order.
import { rating } from '../providers/skills.ts';
import type { Rules } from '../rules/rules.ts';
import { type Entry, entryName } from '../state/chain.ts';
import type { SchedulerInput } from './input.ts';

/** Off a rating out of 10, for each attempt that the provider is already running. */
const PENALTY = 2;

export interface Candidate {
  entry: Entry;
  /** Why it stands where it does. */
  merit?: string;
}

/** Best first. Equals keep the order of the chain. */
export function ranked(
  { chain, rankBy }: Rules,
  input: SchedulerInput,
  load: ReadonlyMap<string, number>,
): Candidate[] {
  if (!rankBy) return chain.map((entry) => ({ entry }));
  return chain
    .map((entry) => {
      const provider = input.providers.get(entry.provider);
      const { value, why } = provider ? rating(provider, rankBy) : { value: 0, why: 'unknown' };
      const held = rankBy === 'judgement' ? 0 : (load.get(entry.provider) ?? 0);
      const score = value - PENALTY * held;
      return {
        entry,
        score,
        merit: `${entryName(entry)} ${score} (${why}${held > 0 ? `, less ${PENALTY * held} for work in hand` : ''})`,
      };
    })
    .sort((a, b) => b.score - a.score);
}
