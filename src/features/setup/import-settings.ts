// Reads the settings of agent-orchestrator. Its `keys` are never copied or shown.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Change } from '../../config/toml-edit.ts';
import { chainNames } from '../../providers/chains.ts';
import { Json } from '../../providers/json.ts';
import { VENDORS } from '../../providers/vendors.ts';
import { InputError } from '../../state/errors.ts';
import { readText } from '../../state/files.ts';
import { configHome } from '../../state/user-folders.ts';
import { FULL_ACCESS, withMode } from './choices.ts';
import type { Draft } from './edit-settings.ts';

export interface Imported {
  /** With all that widens no access. */
  draft: Draft;
  /** The providers that had full access there, and the folders that were allowed. Each needs the user's consent. */
  fullAccess: string[];
  folders: string[];
  /** What has no place here. */
  skipped: string[];
  hasKeys: boolean;
}

export const importableFile = (): string | undefined =>
  [configHome(), path.join(os.homedir(), '.config')]
    .map((folder) => path.join(folder, 'agent-orchestrator', 'config.json'))
    .find((file) => fs.existsSync(file));

const ourName = (name: string): string => (name === 'antigravity' ? 'agy' : name);

export function importSettings(start: Draft, file: string): Imported {
  // The parser's own message would quote the file, and perhaps a key.
  const json = Json.parse(readText(file)?.trim() ?? '');
  if (!json) throw new InputError(`${file} is not a valid JSON object, so nothing was imported.`);
  const { settings, roster } = start.configuration;
  const skipped = new Set<string>();
  const fullAccess: string[] = [];
  let draft = start;
  const attempt = (source: string, change: () => Draft): void => {
    try {
      draft = change();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      skipped.add(source);
    }
  };
  const copy = (source: string, field: string[], value: Change['value'] = json.text(source)?.trim()): void => {
    if (value) attempt(source, () => draft.with({ field, value }));
  };

  copy('name', ['name']);
  copy('tasks_root', ['tasks_root']);
  copy('kb_port', ['kb', 'port'], Number(json.get('kb_port').value) || undefined);
  for (const [source, value] of json.entries('')) {
    const [, theirs = '', isPermission] = source.match(/^(.+?)(_cli_permission)?_mode$/) ?? [];
    const name = ourName(theirs);
    const mode = value.text()?.trim().toLowerCase();
    if (!name) continue;
    if (!VENDORS.has(name)) skipped.add(source);
    else if (isPermission && mode === FULL_ACCESS) fullAccess.push(name);
    else if (mode === 'cli' || mode === 'api' || mode === 'sandboxed-auto')
      attempt(source, () => withMode(draft, name, mode));
    else skipped.add(source);
  }
  for (const [name] of json.entries('models')) {
    if (VENDORS.has(ourName(name))) copy(`models.${name}`, ['providers', ourName(name), 'model']);
    else skipped.add(`models.${name}`);
  }
  for (const [role, list] of json.entries('chains')) {
    const names = list.list('').map((item) => ourName(item.text() ?? ''));
    const known = names.filter((name) => roster.has(name));
    if (!chainNames(settings).includes(role) || known.length === 0) skipped.add(`chains.${role}`);
    else {
      copy(`chains.${role}`, ['chains', role], known);
      for (const name of names) if (!known.includes(name)) skipped.add(`the provider ${name}`);
    }
  }
  return {
    draft,
    fullAccess: fullAccess.filter((name) => draft.configuration.roster.get(name)?.adapter),
    folders: json
      .list('allowed_dirs')
      .flatMap((item) => item.text()?.trim() || [])
      .filter((folder) => !draft.written('allow_dirs').includes(folder)),
    skipped: [...skipped],
    hasKeys: json.entries('keys').some(([, key]) => key.text()),
  };
}
