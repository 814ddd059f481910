import { type Entry, parseEntry } from '../state/chain.ts';
import type { Settings } from '../state/settings.ts';
import { suggest } from '../text/suggest.ts';
import type { Roster } from './roster.ts';

const DEFAULT_CHAINS = new Map(
  Object.entries({
    orchestrator: ['claude', 'codex', 'gemini'],
    implementation: ['codex', 'claude', 'gemini'],
    uidocs: ['gemini', 'codex', 'claude'],
    review: ['claude', 'codex', 'gemini'],
  }),
);

export const chainNames = (settings: Settings): string[] => [
  ...new Set([...DEFAULT_CHAINS.keys(), ...Object.keys(settings.chains)]),
];

/** `chain` is a chain's name, alone, or a list of entries. One that the user wrote is exact; a default takes in every provider. */
export function resolveChain(chain: readonly string[], settings: Settings, roster: Roster): Entry[] {
  const name = chain.length === 1 ? (chain[0] ?? '') : '';
  const written = Object.hasOwn(settings.chains, name) ? settings.chains[name] : undefined;
  const standard = DEFAULT_CHAINS.get(name);
  if (written || !standard) return (written ?? chain).map(parseEntry);
  return [...new Set([...standard, ...roster.keys()])].map(parseEntry);
}

/** What is wrong with the first entry that names no provider, if there is one. */
export function unknownProvider(entries: readonly Entry[], roster: Roster): string | undefined {
  const unknown = entries.find(({ provider }) => !roster.has(provider))?.provider;
  if (unknown === undefined) return undefined;
  const names = [...roster.keys()];
  return `Unknown provider '${unknown}'.${suggest(unknown, names)} The providers are ${names.join(', ')}.`;
}
