import fs from 'node:fs';
import { ownEnvironment } from '../process/environment.ts';
import { which } from '../process/which.ts';
import { expandHome } from '../state/places.ts';
import { defaultProviderSettings, type ProviderSettings, type Settings } from '../state/settings.ts';
import type { Adapter, Dialect } from './adapter.ts';
import { COMMAND, VENDORS } from './vendors.ts';

export interface Provider {
  name: string;
  settings: ProviderSettings;
  /** Absent for a `command` provider. */
  adapter?: Adapter;
  dialect: Dialect;
  /** Absent when it is not installed. */
  program?: string;
}

export type Roster = ReadonlyMap<string, Provider>;

/** The vendors' CLIs, then the user's own programs. A `command` replaces the vendor of the same name. */
export function loadRoster(all: Settings, project: string, searchPath = process.env.PATH): Roster {
  const names = new Set([...VENDORS.keys(), ...Object.keys(all.providers)]);
  return new Map(
    [...names].map((name) => {
      const settings = all.providers[name] ?? defaultProviderSettings();
      const adapter = settings.command ? undefined : VENDORS.get(name);
      const found = which(expandHome(settings.command?.[0] ?? name), settings.env.PATH ?? searchPath, project);
      return [name, { name, settings, adapter, dialect: adapter ?? COMMAND, program: found }];
    }),
  );
}

const keysOf = ({ adapter, settings }: Provider): string[] => [...(adapter?.keys ?? []), ...settings.api_key_env];

/** Every variable known to hold a key. */
function allKeys(roster: Roster): string[] {
  return [...[...VENDORS.values()].flatMap(({ keys }) => keys), ...[...roster.values()].flatMap(keysOf)];
}

/** The variables that the user, or the default, keeps from this provider. */
export function unsetFor({ adapter, settings }: Provider): string[] {
  const paid = adapter?.withholdsKey && !settings.api_key_env.includes(adapter.paidKey) ? [adapter.paidKey] : [];
  return settings.unset_env ?? paid;
}

/** The environment of an attempt. A key reaches only its own provider, and never a setup or verify command. */
export function environmentFor(roster: Roster, provider?: Provider): NodeJS.ProcessEnv {
  const env = ownEnvironment();
  const own = provider ? keysOf(provider) : [];
  const withheld = [...allKeys(roster).filter((key) => !own.includes(key)), ...(provider ? unsetFor(provider) : [])];
  for (const name of withheld) delete env[name];
  return { ...env, ...provider?.settings.env };
}

/** Vendors quote a rejected key in their error, which must not reach a task file or the daemon's log. */
export function hideKeys(text: string, roster: Roster): string {
  const sources = [process.env, ...[...roster.values()].map(({ settings }) => settings.env)];
  const values = allKeys(roster).flatMap((name) => sources.flatMap((env) => env[name] ?? []));
  return values.filter((value) => value.length >= 8).reduce((result, value) => result.replaceAll(value, '[key]'), text);
}

const probes = new Map<string, Promise<string | undefined>>();

/** Nothing when the vendor's sandbox works here; otherwise, how to get one. */
export function missingSandbox(roster: Roster, provider: Provider): Promise<string | undefined> {
  const { adapter, program, settings } = provider;
  if (!adapter || !program || settings.permissions === 'full-host-unattended') return Promise.resolve(undefined);
  const key = JSON.stringify([program, settings.env]);
  const probe = probes.get(key) ?? adapter.missingSandbox(environmentFor(roster, provider));
  probes.set(key, probe);
  // Only a working sandbox is remembered, so that installing one takes effect.
  void probe.then((advice) => advice && probes.delete(key));
  return probe;
}

/** Gemini exits when an extra directory does not exist. */
export const extraDirs = (settings: Settings): string[] =>
  settings.allow_dirs.filter((folder) => fs.existsSync(folder));
