import * as z from 'zod/mini';
import { chainSchema } from './chain.ts';
import type { Directory } from './directory.ts';
import { InputError } from './errors.ts';
import { readExtensions } from './extensions.ts';
import { packageFile } from './places.ts';
import { SKILLS } from './task.ts';
import { readToml, tomlFiles } from './toml.ts';
import { filledText, table, timeLimit, validate, word } from './validate.ts';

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

/** Built-in agents, then the project's Gemini extensions, then its own files. Each overrides only what it sets. */
export function loadAgents(dir: Directory): Map<string, Agent> {
  const agents = new Map<string, Agent>();
  const addFiles = (folder: string, source: Agent['source']): void => {
    for (const { name, file } of tomlFiles(folder)) {
      if (file === dir.settingsFile) continue;
      const { value, where } = readToml(file);
      const { instructions, ...rest } = { ...BLANK, ...agents.get(name), ...validate(agentSchema, value, where) };
      if (!instructions) throw new InputError(`${where([])}: 'instructions' is missing. A new agent needs its own.`);
      agents.set(name, { ...rest, name, source, instructions: instructions.replaceAll('\r\n', '\n') });
    }
  };
  addFiles(packageFile('agents'), 'built-in');
  for (const { name, description, instructions, readOnly } of readExtensions(dir.project)) {
    const known = agents.get(name) ?? { ...BLANK, description };
    agents.set(name, { ...known, name, source: 'extension', instructions, read_only: known.read_only || readOnly });
  }
  addFiles(dir.root, 'project');
  return agents;
}
