import { checkoutTop } from '../git/repository.ts';
import { chainNames, resolveChain, unknownProvider } from '../providers/chains.ts';
import { loadRoster, type Roster } from '../providers/roster.ts';
import { VENDORS } from '../providers/vendors.ts';
import type { Rules } from '../schedule/world.ts';
import { type Agent, loadAgents } from '../state/agents.ts';
import { entryName, parseEntry } from '../state/chain.ts';
import type { Directory } from '../state/directory.ts';
import { InputError } from '../state/errors.ts';
import { loadSettings, type Settings } from '../state/settings.ts';
import { DEFAULT_AGENT, type Task } from '../state/task.ts';
import { oneLine } from '../text/plain.ts';
import { suggest } from '../text/suggest.ts';

/** Settings, agents and providers, checked against each other. */
export interface Configuration {
  settings: Settings;
  agents: ReadonlyMap<string, Agent>;
  roster: Roster;
  inGit: boolean;
}

export function loadConfiguration(dir: Directory, searchPath?: string): Configuration {
  const { settings, where } = loadSettings(dir);
  const roster = loadRoster(settings, dir.project, searchPath);
  const agents = loadAgents(dir);
  for (const [name, { command }] of Object.entries(settings.providers)) {
    if (command || VENDORS.has(name)) continue;
    const fix = suggest(name, [...VENDORS.keys()]) || ' Give it one, such as command = ["my-agent", "--headless"].';
    throw new InputError(`${where(['providers', name])}: provider '${name}' has no command.${fix}`);
  }
  for (const [name, chain] of Object.entries(settings.chains)) {
    const problem = unknownProvider(chain.map(parseEntry), roster);
    if (problem) throw new InputError(`${where(['chains', name])}: in chain '${name}': ${problem}`);
    // A chain of the user's own is fine, but one that is nearly a standard name would be ignored in silence.
    const used = [...agents.values()].some((agent) => agent.chain.includes(name));
    const meant = used ? '' : suggest(name, chainNames({ ...settings, chains: {} }));
    if (meant && !meant.includes(`'${name}'`))
      throw new InputError(`${where(['chains', name])}: no agent uses a chain '${name}'.${meant}`);
  }
  return { settings, agents, roster, inGit: checkoutTop(dir.project) !== undefined };
}

/** A provider's name in place of an agent's means the default agent, on that provider alone. */
export function findAgent(name: string, { agents, roster }: Configuration): Agent | undefined {
  const entry = parseEntry(name);
  const standard = agents.get(DEFAULT_AGENT);
  return (
    agents.get(name.toLowerCase()) ??
    (standard && roster.has(entry.provider) ? { ...standard, chain: [entryName(entry)] } : undefined)
  );
}

export function unknownAgent(name: string, { agents, roster }: Configuration): string {
  return `Unknown agent '${oneLine(name, 60)}'.${suggest(name, [...agents.keys(), ...roster.keys()])} List the agents with: agents type`;
}

export const REVIEWER = 'reviewer-agent';

/** The task's own fields beat its agent, which beats the settings. Text says why it cannot run. */
export function rulesFor(task: Task, configuration: Configuration): Rules | string {
  const { settings, roster, agents, inGit } = configuration;
  const agent = findAgent(task.agent, configuration);
  if (!agent) return unknownAgent(task.agent, configuration);
  const writes = !agent.read_only;
  const chain = resolveChain(task.chain ?? agent.chain, settings, roster);
  const reviewed = writes && (task.review ?? agent.review ?? settings.review);
  const reviewChain = reviewed ? resolveChain(agents.get(REVIEWER)?.chain ?? ['review'], settings, roster) : undefined;
  return (
    unknownProvider([...chain, ...(reviewChain ?? [])], roster) ?? {
      chain,
      reviewChain,
      readOnly: !writes,
      setup: (writes && inGit && !task.here && settings.setup?.trim()) || undefined,
      verify: (writes && (task.verify ?? agent.verify ?? settings.verify)?.trim()) || undefined,
      repairs: settings.repairs,
      reviewWait: settings.review_wait,
    }
  );
}
