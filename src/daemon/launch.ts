import fs from 'node:fs';
import { MARKER } from '../process/environment.ts';
import { supervise } from '../process/supervisor.ts';
import { stopTree } from '../process/tree.ts';
import type { Job } from '../providers/adapter.ts';
import { environmentFor, extraDirs, missingSandbox } from '../providers/roster.ts';
import { obstacleTo } from '../schedule/availability.ts';
import type { Launch } from '../schedule/decide.ts';
import { nextStep } from '../schedule/steps.ts';
import { began } from '../schedule/transitions.ts';
import type { Rules } from '../schedule/world.ts';
import type { Entry } from '../state/chain.ts';
import { removeSentinel } from '../state/sentinel.ts';
import type { Attempt, Task } from '../state/task.ts';
import { iso } from '../text/time.ts';
import { markerOf, treeOf } from './attempt.ts';
import { writeBriefing } from './briefing.ts';
import { rulesFor } from './configuration.ts';
import type { Context } from './context.ts';
import type { Workspace } from './workspace/place.ts';
import { prepare, prepareBase } from './workspace/prepare.ts';

interface Program {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdin: string;
  fields: Partial<Attempt>;
}

/** Starts an attempt. It starts nothing if the task has changed meanwhile; the next pass decides afresh. */
export async function launch(context: Context, order: Launch): Promise<void> {
  const { dir, store, configuration } = context;
  const id = order.task.taskId;
  const rules = rulesFor(order.task, configuration);
  if (typeof rules === 'string') return;
  const number = order.task.attempts.length + 1;
  const files = {
    done: dir.taskFile(id, 'done'),
    stdout: dir.attemptFile(id, number, 'log'),
    stderr: dir.attemptFile(id, number, 'err'),
  };
  if (fs.existsSync(files.stdout)) {
    // An attempt with this number has run before, so an old copy of the task was saved over the file.
    await stopTree(treeOf(dir, id), { ask: 'everyone', grace: 2000 });
    for (const file of [files.stdout, files.stderr]) fs.rmSync(file, { force: true });
  }

  const { task, workspace } = await prepare(context, order.task);
  // A worktree that had to be made again needs its setup again.
  if (nextStep(task, rules).step !== order.step) return;
  const program =
    order.entry && (order.step === 'work' || order.step === 'review')
      ? await providerProgram(context, task, order.step, order.entry, rules, workspace)
      : await gateProgram(context, task, order, rules, workspace);

  const env = {
    ...program.env,
    PWD: program.cwd,
    AGENTS_DIR: dir.root,
    AGENTS_TASK_ID: id,
    [MARKER]: markerOf(dir, id),
  };
  const supervisor = await supervise(
    { ...program, env, attempt: number, files: { ...files, stdin: program.stdin } },
    () => context.wake(id),
  );
  try {
    if (!isSameTask(store.load(id), task) || !isStillFree(context, order)) return supervisor.abandon();
    removeSentinel(dir, id, 'done');
    const { pid, start: pidStart } = supervisor.identity;
    const attempt = { step: order.step, ...program.fields, pid, pidStart, startedAt: iso(Date.now()) };
    const paths = { planFile: dir.relative(dir.planFile(id)), logFile: dir.relative(files.stdout) };
    if (context.update(id, (current) => ({ ...began(current, attempt), ...paths }))) return supervisor.go();
    supervisor.abandon();
  } catch (error) {
    supervisor.abandon();
    throw error;
  }
}

function isSameTask(a: Task | undefined, b: Task): boolean {
  const keys = new Set([...Object.keys(a ?? {}), ...Object.keys(b)]);
  return [...keys].every((key) => JSON.stringify(a?.[key]) === JSON.stringify(b[key]));
}

/** Another attempt may have met the provider's limit while the workspace was being made. */
function isStillFree(context: Context, { entry }: Launch): boolean {
  return !entry || obstacleTo(entry, context.world(), new Map(), true) === undefined;
}

async function gateProgram(
  context: Context,
  task: Task,
  { command = ':', onBase }: Launch,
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
  task: Task,
  step: 'work' | 'review',
  entry: Entry,
  rules: Rules,
  workspace: Workspace,
): Promise<Program> {
  const { roster, settings } = context.configuration;
  const provider = roster.get(entry.provider);
  if (!provider?.program) throw new Error(`${entry.provider} is no longer installed`);
  const file = (kind: 'prompt' | 'stdin' | 'policy.toml'): string =>
    context.dir.attemptFile(task.taskId, task.attempts.length + 1, kind);
  const access = rules.readOnly || step === 'review' ? 'read-only' : provider.settings.permissions;
  const job: Omit<Job, 'briefing'> = {
    cwd: workspace.cwd,
    top: workspace.top,
    access,
    sandboxed: access === 'sandboxed-auto' && !(await missingSandbox(roster, provider)),
    network: provider.settings.network,
    model: entry.model ?? provider.settings.model,
    extraDirs: extraDirs(settings),
    resume: step === 'work' && provider.adapter ? conversationOf(task, entry.provider) : undefined,
    env: environmentFor(roster, provider),
    policyFile: file('policy.toml'),
  };
  const briefing = await writeBriefing(context, { task, step, rules, workspace, provider, job });
  const invocation = provider.adapter?.invoke({ ...job, briefing }) ?? {
    args: provider.settings.command?.slice(1) ?? [],
    // A program of the user's own cannot be confined, only told.
    env: { AGENTS_ACCESS: access, ...(job.model && { AGENTS_MODEL: job.model }) },
  };
  fs.writeFileSync(file('prompt'), briefing);
  if (invocation.stdin) fs.writeFileSync(file('stdin'), invocation.stdin);
  if (invocation.policy) fs.writeFileSync(job.policyFile, invocation.policy);
  return {
    argv: [provider.program, ...invocation.args],
    cwd: job.cwd,
    env: { ...job.env, ...invocation.env },
    stdin: file(invocation.stdin ? 'stdin' : 'prompt'),
    fields: { ...entry, sessionId: job.resume, resumed: job.resume ? true : undefined },
  };
}

/** The provider's last conversation on this task, unless it is too long, gone, or has already failed once resumed. */
function conversationOf(task: Task, provider: string): string | undefined {
  const last = task.attempts.findLast((attempt) => attempt.step === 'work' && attempt.provider === provider);
  return last?.outcome === 'context' || (last?.resumed && last.outcome === 'error') ? undefined : last?.sessionId;
}
