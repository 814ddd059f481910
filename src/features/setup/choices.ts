// The settings that the chat and the wizard show and change.
import path from 'node:path';
import type { Change } from '../../config/toml-edit.ts';
import { API_OF } from '../../providers/api/services.ts';
import { chainNames, resolveChain, unknownProvider } from '../../providers/chains.ts';
import { type Configuration, loadConfiguration } from '../../rules/configuration.ts';
import { entryName } from '../../state/chain.ts';
import type { Directory } from '../../state/directory.ts';
import { InputError } from '../../state/errors.ts';
import { statOf } from '../../state/files.ts';
import { expandHome } from '../../state/user-folders.ts';
import { suggest } from '../../text/suggest.ts';
import { describeProviders, type ProviderStatus } from '../../views/providers.ts';
import { Draft } from './edit-settings.ts';

export const FULL_ACCESS = 'full-host-unattended';
export const MODES = ['cli', 'api', 'sandboxed-auto', FULL_ACCESS] as const;
export type Mode = (typeof MODES)[number];

export const fullAccessWarning = (who: string): string =>
  `With full access, ${who} can run any command as you without asking: read your keys, delete files outside the project, and use the network.`;

export type ProviderChoice = ProviderStatus & { chosenModel?: string };

export function providerChoices(dir: Directory): ProviderChoice[] {
  const configuration = loadConfiguration(dir);
  return describeProviders(configuration).map((status) => {
    const provider = configuration.roster.get(status.name);
    return { ...status, chosenModel: provider?.settings.model ?? provider?.endpoint?.model };
  });
}

export interface ChainChoice {
  name: string;
  entries: { name: string; missing: boolean }[];
  /** Whether the user wrote it. */
  exact: boolean;
}

export const chainChoices = (configuration: Configuration): ChainChoice[] =>
  chainNames(configuration.settings).map((name) => ({
    name,
    entries: resolveChain([name], configuration).map((entry) => ({
      name: entryName(entry),
      missing: Boolean(configuration.roster.get(entry.provider)?.missing),
    })),
    exact: Object.hasOwn(configuration.settings.chains, name),
  }));

export function withMode(draft: Draft, name: string, mode: Mode): Draft {
  const { roster } = draft.configuration;
  const provider = roster.get(name);
  if (!provider) throw new InputError(unknownProvider([{ provider: name }], roster));
  const set = (key: string, value?: string): Change => ({ field: ['providers', name, key], value });
  if (mode !== 'cli' && mode !== 'api') {
    if (provider.endpoint || provider.hostedBy)
      throw new InputError(`${name} does not run as a CLI, so it has no shell and no permissions to set.`);
    return provider.settings.permissions === mode ? draft : draft.with(set('permissions', mode));
  }
  if (Boolean(provider.endpoint) === (mode === 'api')) return draft;
  if (provider.settings.command || !API_OF.has(name))
    throw new InputError(`${name} cannot switch between CLI and API. These can: ${[...API_OF.keys()].join(', ')}.`);
  // A key that is still named would be passed to the CLI, and billed in place of the subscription.
  return draft.with(set('mode', mode), ...(mode === 'cli' ? [set('api_key_env')] : []));
}

export function setMode(dir: Directory, typedName: string, typedMode: string): ProviderStatus | undefined {
  const name = typedName.toLowerCase();
  const mode = MODES.find((each) => each === typedMode.toLowerCase());
  if (!mode)
    throw new InputError(`Unknown mode '${typedMode}'.${suggest(typedMode, MODES)} The modes are ${MODES.join(', ')}.`);
  const draft = withMode(new Draft(dir), name, mode);
  draft.save();
  return describeProviders(draft.configuration, new Set([name]))[0];
}

/** A relative path is the shell's when it is typed, and the project's when it is in the settings. */
const typedFolder = (typed: string): string => path.resolve(expandHome(typed.replace(/^(["'])(.*)\1$/, '$2')));

/** Returns the folder's full path. */
export function allowDir(dir: Directory, typed: string): string {
  const folder = typedFolder(typed);
  if (!statOf(folder)?.isDirectory())
    throw new InputError(`There is no folder ${folder}. Check the path, or create it first.`);
  const draft = new Draft(dir);
  if (!draft.configuration.settings.allow_dirs.includes(folder))
    draft.with({ field: ['allow_dirs'], value: [...draft.written('allow_dirs'), folder] }).save();
  return folder;
}

export function disallowDir(dir: Directory, typed: string): string {
  const folder = typedFolder(typed);
  const draft = new Draft(dir);
  const allowed = draft.configuration.settings.allow_dirs;
  if (!allowed.includes(folder))
    throw new InputError(`${folder} is not among the extra folders (${allowed.join(', ') || 'there are none'}).`);
  const value = draft.written('allow_dirs').filter((_, index) => allowed[index] !== folder);
  draft.with({ field: ['allow_dirs'], value }).save();
  return folder;
}
