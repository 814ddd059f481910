import fs from 'node:fs';
import { BaseFiles } from '../git/base-files.ts';
import { checkoutTop } from '../git/repository.ts';
import { API_OF, SERVICES } from '../providers/api/services.ts';
import { type ChainSources, chainNames, resolveChain, unknownProvider } from '../providers/chains.ts';
import { loadRoster, type Provider } from '../providers/roster.ts';
import { VENDORS } from '../providers/vendors.ts';
import type { Rules } from '../schedule/world.ts';
import { type Agent, loadAgents } from '../state/agents.ts';
import { type Entry, entryName, parseEntry } from '../state/chain.ts';
import { type Cluster, readCluster } from '../state/cluster.ts';
import type { Directory } from '../state/directory.ts';
import { InputError } from '../state/errors.ts';
import { userSettingsFile } from '../state/places.ts';
import { readRunOptions } from '../state/run-state.ts';
import { loadSettings } from '../state/settings.ts';
import { authors, DEFAULT_AGENT, isErrand, isMerge, PLANNER, REVIEWER, type Task } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { readToml } from '../state/toml.ts';
import { oneLine } from '../text/plain.ts';
import { suggest } from '../text/suggest.ts';
import { type GateSettings, type GateSource, gateSource } from './gate-settings.ts';

/** Settings, agents and providers, checked against each other. */
export interface Configuration extends ChainSources {
  agents: ReadonlyMap<string, Agent>;
  gates: GateSource;
  inGit: boolean;
  /** Absent when none is set. */
  cluster?: Cluster;
}

export function loadConfiguration(
  dir: Directory,
  searchPath?: string,
  userFile = readToml(userSettingsFile()),
): Configuration {
  const top = checkoutTop(dir.project);
  const baseFiles = top === undefined ? undefined : new BaseFiles(top);
  const { settings, where } = loadSettings(dir, userFile);
  const agents = loadAgents(dir);
  baseFiles?.filesRead({ missing: !fs.existsSync(dir.settingsFile) });
  const roster = loadRoster(settings, dir, searchPath);
  for (const provider of roster.values()) {
    const problem = contradiction(provider);
    if (problem) throw new InputError(`${where(['providers', provider.name])}: provider '${provider.name}' ${problem}`);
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
  const inGit = top !== undefined;
  const gates = gateSource(dir, userFile, settings, baseFiles);
  const cluster = settings.cluster && inGit ? readCluster(dir) : undefined;
  return { settings, agents, gates, roster, ollama: readRunOptions(dir).ollama, inGit, cluster };
}

function contradiction({
  name,
  settings: { command, api, mode, base_url },
  adapter,
  endpoint,
  guests,
  implicit,
}: Provider): string | undefined {
  if (command && (api || mode === 'api')) return 'has both a command and an API. Remove one.';
  if (mode === 'api' && !endpoint) return 'has no API to switch to. Name one, such as api = "openai".';
  if (base_url && !endpoint && mode !== 'cli')
    return `has a base_url but no API. Add ${API_OF.has(name) ? 'mode = "api"' : 'api = "openai"'}.`;
  if (command || adapter || endpoint || guests || implicit) return undefined;
  return `has no command.${suggest(name, [...VENDORS.keys(), ...Object.keys(SERVICES)]) || ' Give it one, such as command = ["my-agent", "--headless"], or an api.'}`;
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
  return `Unknown agent '${oneLine(name, 60)}'.${suggest(name, [...agents.keys(), ...roster.keys()])} The agent comes first, as in: agents start ${DEFAULT_AGENT} "<prompt>". List them with: agents type`;
}

/** A plan or a stage only reads, whatever the project has made of its agent. */
export const readsOnly = (task: Task, agent?: Agent): boolean =>
  Boolean(agent?.read_only || task.readOnly) ||
  (task.kind === 'remote' && !task.branch) ||
  task.role === 'plan' ||
  task.role === 'stage' ||
  task.role === 'verdict';

function rankBy(task: Task, agent: Agent, { settings }: Configuration): Rules['rankBy'] {
  if (task.role !== 'plan') return task.skill;
  const isWritten = Object.hasOwn(settings.chains, PLANNER) || agent.chain.join() !== PLANNER;
  return task.chain || !isWritten ? 'judgement' : undefined;
}

/** Less those with no read-only mode, unless that leaves nobody: then the attempt says why it cannot run. */
function readers(chain: Entry[], roster: Configuration['roster']): Entry[] {
  const able = chain.filter(({ provider }) => !roster.get(provider)?.adapter?.alwaysWrites);
  return able.length > 0 ? able : chain;
}

function unnamedModel(chain: readonly Entry[], roster: Configuration['roster']): string | undefined {
  const lacksOne = ({ provider, model }: Entry): boolean =>
    !model && roster.get(provider)?.endpoint !== undefined && !roster.get(provider)?.endpoint?.model && !roster.isOpen;
  const name = chain.find(lacksOne)?.provider;
  return name && `${name} needs a model. Write ${name}:<model>, or set model under [providers.${name}].`;
}

/** A goal's step starts from the goal's branch, which agents wrote, so it is the goal's base that counts. */
export function gatesOf(task: Task, configuration: Configuration, store?: TaskStore): GateSettings {
  const { base } = task.partOf ? (store?.get(task.partOf) ?? {}) : task;
  return configuration.gates(task.here ? undefined : base, findAgent(task.agent, configuration));
}

/** The task's own fields beat its agent, which beats the settings. Text says why it cannot run. A step needs `store`. */
export function rulesFor(task: Task, configuration: Configuration, store?: TaskStore): Rules | string {
  try {
    return rulesWith(gatesOf(task, configuration, store), task, configuration);
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

function rulesWith(gates: GateSettings, task: Task, configuration: Configuration): Rules | string {
  const { settings, roster, agents, inGit } = configuration;
  const agent = findAgent(task.agent, configuration);
  if (!agent) return unknownAgent(task.agent, configuration);
  const writes = !readsOnly(task, agent);
  const gated = writes && !isErrand(task);
  // In a merge, only what an agent had to mend is new.
  const reviewed = gated && (!isMerge(task) || authors(task).length > 0) && (task.review ?? gates.review);
  const named = resolveChain(task.chain ?? agent.chain, configuration);
  const chain = writes ? named : readers(named, roster);
  // A program that brings its own providers has asked for no others.
  const reviewers = (task.guest && task.chain) || (agents.get(REVIEWER)?.chain ?? ['review']);
  const reviewChain = reviewed ? readers(resolveChain(reviewers, configuration), roster) : undefined;
  return (
    unknownProvider([...chain, ...(reviewChain ?? [])], roster) ??
    unnamedModel(chain, roster) ?? {
      chain,
      reviewChain,
      rankBy: rankBy(task, agent, configuration),
      readOnly: !writes,
      setup: (gated && inGit && !task.here && gates.setup?.trim()) || undefined,
      verify: (gated && (task.verify ?? gates.verify)?.trim()) || undefined,
      ...(task.kind === 'remote' && { setup: task.setup, verify: task.verify }),
      repairs: gates.repairs,
      reviewWait: settings.review_wait,
    }
  );
}
