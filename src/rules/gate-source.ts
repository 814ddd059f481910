// The gates' settings come from the project's files as they stand, so that an edit counts at once. But a task's gates
// must not follow the user's checkout to another branch: there, they come from the base's copy of each file.
import path from 'node:path';
import { type Agent, agentFields } from '../config/agents.ts';
import { loadSettings, type Settings } from '../config/settings.ts';
import { parseToml, type TomlFile } from '../config/toml.ts';
import type { BaseFiles } from '../git/base-files.ts';
import type { Directory } from '../state/directory.ts';
import { decode } from '../state/files.ts';
import type { gateSettings } from '../state/steps.ts';

export type GateSettings = Pick<Settings, keyof typeof gateSettings>;

/** Throws an InputError if the base's copy is broken. */
export type GateSource = (base: string | undefined, agent: Agent | undefined) => GateSettings;

export function gateSource(dir: Directory, userFile: TomlFile, standing: Settings, files?: BaseFiles): GateSource {
  const known = new Map<string, GateSettings>();
  const onBase = (base: string | undefined, file: string): TomlFile | undefined => {
    const bytes = base === undefined ? undefined : files?.read(base, file);
    const name = `${base}:${dir.relative(file)}`;
    return bytes && parseToml(decode(bytes, name), name);
  };
  const read: GateSource = (base, agent) => {
    const projectFile = onBase(base, dir.settingsFile);
    const agentFile = agent && onBase(base, path.join(dir.root, `${agent.name}.toml`));
    const settings = projectFile ? loadSettings(dir, userFile, projectFile).settings : standing;
    const own = agentFile ? agentFields(agentFile) : agent;
    return { ...settings, verify: own?.verify ?? settings.verify, review: own?.review ?? settings.review };
  };
  return (base, agent) => {
    const key = `${base}:${agent?.name}`;
    const gates = known.get(key) ?? read(base, agent);
    known.set(key, gates);
    return gates;
  };
}
