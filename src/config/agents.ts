import path from 'node:path';
import * as z from 'zod/mini';
import { chainSchema } from '../state/chain.ts';
import { type Directory, SETTINGS_FILE } from '../state/directory.ts';
import { errorIn } from '../state/errors.ts';
import { SKILLS } from '../state/task.ts';
import { packageFile } from '../state/user-folders.ts';
import { filledText, table, timeLimit, validate, word } from '../state/validate.ts';
import { readExtensions } from './extensions.ts';
import { readToml, type TomlFile, tomlFiles } from './toml.ts';

const agentSchema = z.partial(
  table({
    description: z.string(),
    instructions: filledText,
    skill: word(SKILLS),
    read_only: z.boolean(),
    chain: chainSchema,
    verify: z.string(),
    review: z.boolean(),
    timeout: timeLimit,
    idle_timeout: timeLimit,
  }),
);

type AgentFile = z.output<typeof agentSchema>;

/** `chain` is either the name of a chain, alone, or a list of providers. */
export type Agent = AgentFile &
  Required<Pick<AgentFile, 'description' | 'instructions' | 'skill' | 'read_only' | 'chain'>> & {
    name: string;
    source: 'built-in' | 'extension' | 'project';
  };

const BLANK = { description: '', skill: 'code' as const, read_only: false, chain: ['implementation'] };

/** They ship with nightq, so they cannot change while it runs. */
let builtIn: ReadonlyMap<string, Agent> | undefined;

/** Built-in agents, then the project's Gemini extensions, then its own files. Each overrides only what it sets. */
export function loadAgents(dir: Directory): Map<string, Agent> {
  builtIn ??= withFiles(new Map(), packageFile('agents'), 'built-in');
  const agents = new Map(builtIn);
  for (const { name, description, instructions, readOnly } of readExtensions(dir.project)) {
    const known = agents.get(name) ?? { ...BLANK, description };
    agents.set(name, { ...known, name, source: 'extension', instructions, read_only: known.read_only || readOnly });
  }
  return withFiles(agents, dir.root, 'project');
}

export const agentFields = ({ value, where }: TomlFile): AgentFile => validate(agentSchema, value, where);

function withFiles(agents: Map<string, Agent>, folder: string, source: Agent['source']): Map<string, Agent> {
  for (const { name, file } of tomlFiles(folder)) {
    if (path.basename(file) === SETTINGS_FILE) continue;
    const toml = readToml(file);
    const { instructions, ...rest } = { ...BLANK, ...agents.get(name), ...agentFields(toml) };
    if (!instructions) throw errorIn(toml.where([]), `'instructions' is missing. A new agent needs its own.`);
    agents.set(name, { ...rest, name, source, instructions: instructions.replaceAll('\r\n', '\n') });
  }
  return agents;
}
