import { durationOf } from '../config/when.ts';
import { findDaemon } from '../daemon/find.ts';
import { unknownProvider } from '../providers/chains.ts';
import { restsInForce, withRest } from '../providers/rest-policy.ts';
import { readProviderRecord, updateProviderRecord } from '../providers/rests.ts';
import type { Provider } from '../providers/roster.ts';
import { loadConfiguration } from '../rules/configuration.ts';
import { parseEntry } from '../state/chain.ts';
import type { Directory } from '../state/directory.ts';
import { InputError } from '../state/errors.ts';
import { iso } from '../text/time.ts';
import { reconcile } from '../views/snapshot.ts';

function known(dir: Directory, typed: string): Provider {
  const entry = parseEntry(typed);
  const { roster } = loadConfiguration(dir);
  const provider = roster.get(entry.provider);
  if (!provider)
    throw new InputError(unknownProvider([entry], Object.assign(new Map(roster), { otherKeys: [], isOpen: false })));
  if (entry.model)
    throw new InputError(`Name the provider alone, as '${entry.provider}'. This applies to all of its models.`);
  return provider;
}

/** Gives a provider no work, in any project: for a while, or until `providerUp`. */
export async function providerDown(
  dir: Directory,
  typed: string,
  duration?: string,
): Promise<{ name: string; until?: string }> {
  const { name, account } = known(dir, typed);
  const now = Date.now();
  const until = duration === undefined ? undefined : iso(now + durationOf(duration, 'down'));
  await updateProviderRecord(account, (record) =>
    withRest(record, { cause: 'manual', reason: 'taken down by you', since: iso(now), until, repeats: 0 }),
  );
  return { name, until };
}

/** Ends the rests of one provider, or of all. Returns the names of those that had any. */
export async function providersUp(dir: Directory, typed?: string): Promise<string[]> {
  const all = typed === undefined ? [...loadConfiguration(dir).roster.values()] : [known(dir, typed)];
  if (!findDaemon(dir)) await reconcile(dir);
  const resting = all.filter(({ account }) => restsInForce(readProviderRecord(account), Date.now()).length > 0);
  for (const { account } of all) await updateProviderRecord(account, (record) => ({ ...record, rests: [] }));
  return resting.map(({ name }) => name);
}
