import type { Agent } from '../config/agents.ts';
import { resolveChain } from '../providers/chains.ts';
import { loadConfiguration } from '../rules/configuration.ts';
import { entryName } from '../state/chain.ts';
import type { Directory } from '../state/directory.ts';

export type AgentSummary = Pick<Agent, 'name' | 'description' | 'skill' | 'chain' | 'source'> & { readOnly: boolean };

export function listAgents(dir: Directory): AgentSummary[] {
  const configuration = loadConfiguration(dir);
  return [...configuration.agents.values()]
    .map(({ name, description, skill, read_only, chain, source }) => ({
      name,
      description,
      skill,
      readOnly: read_only,
      chain: resolveChain(chain, configuration).map(entryName),
      source,
    }))
    .sort((a, b) => a.name.localeCompare(b.name));
}
