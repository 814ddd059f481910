import type { Agent } from '../config/agents.ts';
import { resolveChain, unknownProvider } from '../providers/chains.ts';
import type { Entry } from '../state/chain.ts';
import { InputError } from '../state/errors.ts';
import { isForeground, onlyVerifies } from '../state/kinds.ts';
import type { Skill, Task } from '../state/task.ts';
import { authors, isMerge, PLANNER, REVIEWER, userCommit } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import type { Configuration } from './configuration.ts';
import { findAgent, unknownAgent } from './configuration.ts';
import type { GateSettings } from './gate-source.ts';

/** How a task is to be run, once its flags, its agent and the settings are put together. */
export interface Rules {
  chain: Entry[];
  /** Absent when the task is not reviewed. */
  reviewChain?: Entry[];
  /** Absent when the chain is taken in order. */
  rankBy?: Skill | 'judgement';
  readOnly: boolean;
  /** Empty for a task that has no gates. */
  gates: Partial<GateSettings>;
  /** Absent when the gates run in its workspace: outside git, and with `--here`. */
  trials?: { userCommit?: string };
  repairs: number;
  reviewWait: number;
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

const hasNoAgent = (task: Task): boolean => onlyVerifies(task) || task.kind === 'batch';

/** A goal's step starts from the goal's branch, which agents wrote, so it is the goal's base that counts. */
export function gatesOf(task: Task, configuration: Configuration, store?: TaskStore): GateSettings {
  const { base } = task.partOf ? (store?.get(task.partOf) ?? {}) : task;
  return configuration.gates(
    task.here ? undefined : base,
    hasNoAgent(task) ? undefined : findAgent(task.agent, configuration),
  );
}

/** A worker runs the coordinator's commands, with its own clone's `copy` files. */
const sentGates = (
  { setup, setupInputs, install, verify }: Extract<Task, { kind: 'remote' }>,
  { copy }: GateSettings,
): Rules['gates'] => ({
  setup,
  setup_inputs: setupInputs,
  install,
  verify,
  copy,
});

/** The task's own fields beat its agent, which beats the settings. Text says why it cannot run. A step needs `store`. */
export function rulesFor(task: Task, configuration: Configuration, store?: TaskStore): Rules | string {
  try {
    const rules = rulesWith(gatesOf(task, configuration, store), task, configuration);
    const hasTrials = typeof rules === 'object' && configuration.inGit && !task.here && rules.gates.copy;
    return hasTrials ? { ...rules, trials: { userCommit: userCommit(task, store?.get(task.partOf ?? '')) } } : rules;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

function rulesWith(gates: GateSettings, task: Task, configuration: Configuration): Rules | string {
  const { settings, roster, agents, inGit } = configuration;
  if (hasNoAgent(task)) return { chain: [], readOnly: false, gates, repairs: 0, reviewWait: 0 };
  const agent = findAgent(task.agent, configuration);
  if (!agent) return unknownAgent(task.agent, configuration);
  const writes = !readsOnly(task, agent);
  const gated = writes && !isForeground(task);
  // In a merge, only what an agent had to mend is new.
  const isResolution = task.kind === 'resolution';
  const reviewed =
    gated && (!(isMerge(task) || isResolution) || authors(task).length > 0) && (task.review ?? gates.review);
  const named = resolveChain(task.chain ?? agent.chain, configuration);
  const chain = writes ? named : readers(named, roster);
  // A program that brings its own providers has asked for no others.
  const reviewers = (task.guest && task.chain) || (agents.get(REVIEWER)?.chain ?? ['review']);
  const reviewChain = reviewed ? readers(resolveChain(reviewers, configuration), roster) : undefined;
  const own = {
    setup: inGit && !task.here ? gates.setup : undefined,
    verify: (task.verify ?? gates.verify)?.trim(),
    prove: gates.prove && !isResolution,
  };
  return (
    unknownProvider([...chain, ...(reviewChain ?? [])], roster) ??
    unnamedModel(chain, roster) ?? {
      chain,
      reviewChain,
      rankBy: rankBy(task, agent, configuration),
      readOnly: !writes,
      gates: task.kind === 'remote' ? sentGates(task, gates) : gated ? { ...gates, ...own } : {},
      repairs: gates.repairs,
      reviewWait: settings.review_wait,
    }
  );
}
