// What an attempt runs: a gate's command, or a provider with its briefing.
import fs from 'node:fs';
import { writeBriefing } from '../briefing/briefing.ts';
import type { Access, Invocation, RunSpec } from '../providers/adapter.ts';
import type { ApiOptions } from '../providers/api/options.ts';
import { environmentFor, extraDirs, hostedProvider, missingSandbox, type Provider } from '../providers/roster.ts';
import type { Rules } from '../rules/rules.ts';
import type { Launch } from '../schedule/decide.ts';
import type { Entry } from '../state/chain.ts';
import type { Attempt, Task } from '../state/task.ts';
import { packageFile } from '../state/user-folders.ts';
import type { Workspace } from '../workspace/locate.ts';
import { prepareBase } from '../workspace/prepare.ts';
import type { Context } from './context.ts';
import { referenceFor } from './reference.ts';

export interface Program {
  /** Absent for an external or a remote attempt. */
  argv?: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdin: string;
  fields: Partial<Attempt>;
}

export function programFor(context: Context, order: Launch, rules: Rules, workspace: Workspace): Promise<Program> {
  const { entry, step } = order;
  return entry && (step === 'work' || step === 'review')
    ? providerProgram(context, { ...order, entry, step }, rules, workspace)
    : gateProgram(context, order, rules, workspace);
}

async function gateProgram(
  context: Context,
  { task, command = ':', onBase }: Launch,
  rules: Rules,
  workspace: Workspace,
): Promise<Program> {
  const program = {
    env: environmentFor(context.configuration.roster),
    stdin: '/dev/null',
    fields: { command, onBase: onBase || undefined },
  };
  if (!onBase || !workspace.repository || !task.startCommit)
    return { ...program, argv: ['/bin/sh', '-c', command], cwd: workspace.cwd };
  const { cwd } = await prepareBase(context, workspace.repository, task, task.startCommit);
  return {
    ...program,
    argv: ['/bin/sh', '-c', '/bin/sh -c "$1" && /bin/sh -c "$2"', 'sh', rules.setup ?? ':', command],
    cwd,
  };
}

async function providerProgram(
  context: Context,
  { task, step, entry, chosen, claimant }: Launch & { entry: Entry; step: 'work' | 'review' },
  rules: Rules,
  workspace: Workspace,
): Promise<Program> {
  const {
    dir,
    configuration: { roster, settings },
  } = context;
  const provider = claimant ? hostedProvider({ name: entry.provider }, []) : roster.get(entry.provider);
  if (!provider || (provider.missing && !claimant)) throw new Error(`${entry.provider} can no longer be run`);
  const file = (kind: 'prompt' | 'stdin' | 'policy.toml'): string =>
    dir.attemptFile(task.taskId, task.attempts.length + 1, kind);
  const access: Access =
    rules.readOnly || step === 'review'
      ? 'read-only'
      : task.confined
        ? 'sandboxed-auto'
        : provider.settings.permissions;
  const { adapter } = provider;
  const reach = { extraDirs: extraDirs(settings), env: environmentFor(roster, provider) };
  const conversation = step === 'work' && adapter ? conversationOf(task, entry.provider) : undefined;
  const spec: Omit<RunSpec, 'briefing'> = {
    ...reach,
    cwd: workspace.cwd,
    top: workspace.top,
    access,
    sandboxed:
      access !== 'full-host-unattended' &&
      !provider.endpoint &&
      !missingSandbox(provider) &&
      (adapter?.sandboxFits?.(reach) ?? true),
    network: provider.settings.network,
    model: entry.model ?? provider.settings.model ?? provider.endpoint?.model,
    resume: conversation && adapter?.hasConversation?.(conversation, reach.env) === false ? undefined : conversation,
    policyFile: file('policy.toml'),
  };
  const { hits, warning } = await referenceFor(context, task);
  const briefing = await writeBriefing(context, { task, step, rules, workspace, provider, spec, hits });
  const invocation = invoke(provider, { ...spec, briefing }, dir.root);
  fs.writeFileSync(file('prompt'), briefing);
  if (invocation.stdin) fs.writeFileSync(file('stdin'), invocation.stdin);
  if (invocation.policy) fs.writeFileSync(spec.policyFile, invocation.policy);
  const guest = provider.hostedBy?.find(({ id }) => id === task.guest) ?? provider.hostedBy?.[0];
  const external = claimant ?? (guest?.process && { ...guest.process, guest: guest.id });
  return {
    argv: external ? undefined : commandLine(provider, invocation, refusalOf(provider, task, spec)),
    cwd: spec.cwd,
    env: { ...spec.env, ...invocation.env },
    stdin: file(invocation.stdin ? 'stdin' : 'prompt'),
    fields: {
      ...entry,
      chosen,
      warning,
      access,
      api: provider.endpoint?.api,
      external,
      sessionId: spec.resume,
      resumed: spec.resume ? true : undefined,
    },
  };
}

function refusalOf({ adapter }: Provider, task: Task, spec: Omit<RunSpec, 'briefing'>): string | undefined {
  // A smoke test's prompt is ours, and asks for no tool.
  if (adapter?.alwaysWrites && spec.access === 'read-only' && task.kind !== 'smoke') return 'it has no read-only mode';
  return adapter?.refusal?.(spec);
}

function commandLine(
  { program = process.execPath }: Provider,
  { args, piped }: Invocation,
  refusal?: string,
): string[] {
  // A refusal is an attempt that fails at once, so that the task's story gives the reason.
  if (refusal) return ['/bin/sh', '-c', 'printf "not started: %s\\n" "$1" >&2; exit 1', 'sh', refusal];
  return piped ? ['/bin/sh', '-c', 'cat | "$@"', 'sh', program, ...args] : [program, ...args];
}

function invoke({ name, adapter, endpoint, settings }: Provider, spec: RunSpec, stateDirectory: string): Invocation {
  if (adapter) return adapter.invoke(spec);
  if (endpoint) {
    const options: ApiOptions = {
      ...endpoint,
      provider: name,
      model: spec.model,
      maxSteps: settings.max_steps,
      writes: spec.access !== 'read-only',
      roots: [spec.top, ...spec.extraDirs],
      stateDirectory,
    };
    return { args: [packageFile('dist', 'api.js'), JSON.stringify(options)] };
  }
  // A program of the user's own cannot be confined, only told.
  return {
    args: settings.command?.slice(1) ?? [],
    env: { AGENTS_ACCESS: spec.access, ...(spec.model && { AGENTS_MODEL: spec.model }) },
  };
}

/** The provider's last conversation on this task, unless it is too long, gone, or has already failed once resumed. */
function conversationOf(task: Task, provider: string): string | undefined {
  const last = task.attempts.findLast((attempt) => attempt.step === 'work' && attempt.provider === provider);
  return last?.outcome === 'context' || (last?.resumed && last.outcome === 'error') ? undefined : last?.sessionId;
}
