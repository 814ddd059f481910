import * as z from 'zod/mini';
import { oneLine } from '../text/plain.ts';
import { chainSchema } from './chain.ts';
import { MB } from './files.ts';
import { filledText, listOf, word } from './validate.ts';

export const FORMAT_VERSION = 1;
export const DEFAULT_AGENT = 'coder-agent';
export const REVIEWER = 'reviewer-agent';
export const PLANNER = 'orchestrator';
export const MAX_PROMPT = 4 * MB;
export const MAX_TASK_FILE = 8 * MB;

export const STATUSES = ['pending', 'running', 'complete', 'failed', 'cancelled'] as const;
export const STEPS = ['setup', 'work', 'verify', 'review'] as const;
/**
 * Tasks that exist only for the command that waits for them. A foreground task goes ahead of the queue, needs no slot, has no
 * gates, fails at once when no provider is free, is cancelled when its caller dies, and stays out of reports.
 */
export const FOREGROUND_KINDS = ['smoke', 'eval', 'chat', 'remote'] as const;
export const SKILLS = ['code', 'test', 'review', 'research', 'docs', 'plan'] as const;
/** Outcomes that are the provider's trouble, not the task's. */
export const FAULTS = ['quota', 'rate_limit', 'overloaded', 'network', 'auth', 'billing', 'model'] as const;
const OUTCOMES = ['ok', ...FAULTS, 'context', 'error', 'timeout', 'lost', 'cancelled'] as const;

export type Skill = (typeof SKILLS)[number];
export type Status = (typeof STATUSES)[number];
export type Step = (typeof STEPS)[number];
export type Fault = (typeof FAULTS)[number];
export type Outcome = (typeof OUTCOMES)[number];

/** An optional field, with its description in the published JSON Schema. */
const field = <T extends z.ZodMiniType>(schema: T, description: string) =>
  z.optional(schema).check(z.describe(description));

const time = z
  .string()
  .check(z.refine((text) => !Number.isNaN(Date.parse(text)), 'must be a time, such as "2026-12-25T23:00:00Z".'));
const pid = z.int().check(z.gte(1));
export const identitySchema = z.object({ pid, start: z.string() });
const commit = z.string().check(z.regex(/^[0-9a-f]{40,64}$/, 'must be a full commit id.'));
export const commitSchema = commit;
const tokens = z.object({ input: z.number(), cached: z.number(), output: z.number() });

// The large schemas are lazy, since building them would slow every command that reads no task.
export const attemptSchema = z.lazy(() =>
  z.looseObject({
    step: z._default(z.enum(STEPS), 'work'),
    provider: field(z.string(), 'Absent for setup and verify.'),
    model: field(z.string(), 'The model that the chain entry named.'),
    access: z.optional(z.enum(['read-only', 'sandboxed-auto', 'full-host-unattended'])),
    api: field(z.string(), 'The model API that it called, in place of a CLI.'),
    external: field(
      z.extend(identitySchema, { guest: z.optional(z.string()) }),
      'The program that runs it, for an MCP claim or a library provider. It has no supervisor.',
    ),
    host: field(z.string(), 'The worker that runs it.'),
    job: field(z.string().check(z.regex(/^\w+$/)), 'Its id in the cluster.'),
    released: field(z.boolean(), 'Its claimant gave it back. This uses no try.'),
    chosen: field(z.string(), "Why this provider was given a goal's task."),
    warning: field(z.string(), 'Trouble that did not stop it.'),
    invalidPlan: field(z.boolean(), 'Its plan could not be used. This uses a repair.'),
    command: field(z.string(), 'The setup or verify command.'),
    onBase: field(z.boolean(), 'A verify run on the commit that the task started from.'),
    pid: field(pid, 'The supervisor.'),
    pidStart: field(z.string(), 'When that process started, which tells it from a later one with the same PID.'),
    startedIn: field(z.string(), 'The state directory, while it runs. A copy of that leaves its processes alone.'),
    startedAt: time,
    endedAt: z.optional(time),
    exitCode: z.optional(z.int()),
    outcome: field(z.enum(OUTCOMES), 'Set before endedAt when nightq is stopping the attempt.'),
    reason: z.optional(z.string()),
    resetAt: field(time, 'The reset time that the provider printed.'),
    cappedModel: field(z.string(), 'The one model that a limit applies to.'),
    sessionId: field(z.string(), "The vendor's id of the conversation."),
    resumed: field(z.boolean(), 'Whether it continued an earlier conversation.'),
    lostConversation: field(z.boolean(), 'The vendor could not resume, so it starts afresh. This uses no try.'),
    tokens: field(tokens, 'Used by this attempt alone. Input does not include cached.'),
    changed: field(z.boolean(), 'Whether it changed any file.'),
    said: field(z.string(), "The model's last messages, for the next briefing. Kept for recent attempts only."),
    verdict: z.optional(z.enum(['approved', 'rejected'])),
  }),
);

const stageSchema = z.lazy(() =>
  z.object({
    name: z.string().check(z.regex(/^[\w.-]+$/)),
    title: z.string(),
    instructions: z.string(),
    needs: z.array(z.string()),
    chain: z.optional(chainSchema),
  }),
);

export const taskSchema = z.lazy(() =>
  z.looseObject({
    version: z._default(z.literal(FORMAT_VERSION), FORMAT_VERSION),
    taskId: field(z.string(), "The file's name decides."),
    status: z._default(word(STATUSES), 'pending').check(z.meta({ enum: STATUSES })),
    agent: z._default(z.string().check(z.trim(), z.toLowerCase()), DEFAULT_AGENT),
    prompt: filledText.check(
      z.refine(
        (text) => Buffer.byteLength(text) <= MAX_PROMPT,
        'is over the limit of 4 MB. Put the material in a file, and name that.',
      ),
    ),
    createdAt: field(time, "Oldest runs first. The default is the file's time."),

    chain: field(chainSchema, 'Providers to try, in order.'),
    after: field(listOf(z.string()), 'Ids of the tasks that must be complete first.'),
    at: field(time, 'Not started before this time.'),
    hold: field(z.boolean(), 'Keeps the task pending.'),
    here: field(z.boolean(), 'Work in the project itself, and commit nothing.'),
    verify: field(z.string(), 'A shell command that must pass. Empty for none.'),
    review: field(z.boolean(), 'Have another provider review the diff.'),
    base: field(z.string(), 'The branch or commit to start from.'),

    title: field(z.string(), 'Shown in place of the prompt.'),
    skill: field(word(SKILLS), 'Give it to the free provider in its chain that is best at this, not to the first.'),
    kind: field(z.enum(['goal', 'pipeline', ...FOREGROUND_KINDS]), 'Absent for an ordinary task.'),
    partOf: field(z.string(), 'The goal or pipeline that it is a step of.'),
    role: field(
      z.enum(['plan', 'revise', 'merge', 'verify', 'stage', 'verdict']),
      'What that step is for. Absent for a task of the plan.',
    ),
    instructions: field(z.string(), "Used in place of the agent's."),
    query: field(z.string(), 'What the knowledge base is searched for. The default is the prompt.'),
    setup: field(z.string(), "On a worker: the coordinator's setup command."),
    reads: field(z.array(z.string()), 'The tasks whose answers it is given. The default is those in `after`.'),
    summary: field(z.string(), 'The line that announces that it is complete.'),
    draft: field(z.boolean(), "Put a goal's planned tasks on hold."),
    planned: field(z.boolean(), "Whether a goal's tasks have been created."),
    landed: field(z.array(z.string()), "The steps whose work is on a goal's branch."),
    stages: field(z.array(stageSchema), "A pipeline's stages."),
    rounds: field(z.int(), 'How often a pipeline may run, while it is rejected.'),
    verdict: field(z.enum(['approved', 'rejected']), "A pipeline's."),
    build: field(z.boolean(), 'Make a goal of an approved pipeline.'),
    caller: field(identitySchema, 'The command that is waiting for it.'),
    guest: field(z.string(), 'The program that queued it for providers of its own.'),
    confined: field(z.boolean(), 'It was started by a sandboxed task, and so gets no more than sandboxed-auto.'),
    generation: field(z.int(), 'How often it has moved to a fresh workspace, because an external attempt was revoked.'),
    pid: field(pid, "The running attempt's supervisor."),
    planFile: field(z.string(), 'For readers. nightq works out paths from the id.'),
    logFile: field(z.string(), 'For readers. nightq works out paths from the id.'),
    attempts: z._default(z.array(attemptSchema), () => []),
    step: field(z.enum(STEPS), 'The step that comes next once the workspace is prepared.'),
    prepared: field(z.boolean(), 'Whether setup has passed in the present worktree.'),
    tries: field(z.int(), 'Failed tries in this step.'),
    repairs: field(z.int(), 'Repairs used.'),
    fromAttempt: field(z.int(), 'How many attempts there were when the task last finished.'),
    revisions: field(z.array(z.string()), "The user's feedback, oldest first."),
    update: field(z.boolean(), 'Bring it up to date with its base and parents before the next attempt.'),
    conflicts: field(z.array(z.string()), 'Files with a conflict that the agent must resolve.'),
    unmarked: field(
      z.object({ commit, files: z.array(z.string()) }),
      'Conflicts that git could not show with markers, such as in a binary file, and the commit that holds one side of them.',
    ),
    blockedBy: field(z.string(), 'The parent whose failure failed this task.'),
    branch: z.optional(z.string()),
    startCommit: field(commit, "Where the task's own changes begin."),
    baseCommit: field(commit, "The base's tip when the task began, or was last brought up to date."),
    follows: field(
      z.array(z.object({ taskId: z.string(), from: commit, head: commit, carried: z.optional(z.boolean()) })),
      'The changes of earlier tasks that it was built on, parents first. A `carried` one was not yet in the base.',
    ),
    head: field(commit, 'The last checkpoint.'),
    movingFrom: field(commit, 'The tip that its branch is being moved from, while it is brought up to date.'),
    merged: field(
      z.object({ commit, head: commit, at: time, into: z.optional(z.string()) }),
      'The commit that `merge` made, the tip that it took, and the branch that it landed on.',
    ),
    mergedParts: field(
      z.array(z.object({ from: commit, head: commit, commit })),
      'Its own earlier changes that were in the base when it was brought up to date, and the commit that took each.',
    ),
    readOnly: field(z.boolean(), 'It only reads, whatever its agent has become since it first ran.'),
    discarded: z.optional(z.boolean()),
    request: field(z.string(), 'The last request applied, so that none is applied twice.'),
    result: field(z.string(), 'The final answer. A long one is cut here and whole in the log.'),
    error: field(z.string(), 'Why the task failed.'),
    completedAt: z.optional(time),
  }),
);

export type Attempt = z.output<typeof attemptSchema>;
export type Stage = z.output<typeof stageSchema>;
export type Followed = NonNullable<Task['follows']>[number];
export type Tokens = z.output<typeof tokens>;
export type Task = z.output<typeof taskSchema> & { taskId: string; createdAt: string };

export const isFault = (outcome: Outcome | undefined): outcome is Fault => FAULTS.some((fault) => fault === outcome);

export const isFinished = (task: Task): boolean => task.status !== 'pending' && task.status !== 'running';

export const isForeground = ({ kind }: Task): boolean =>
  kind !== undefined && FOREGROUND_KINDS.some((each) => each === kind);

/** It runs nothing itself, and holds no slot. Its steps do the work. */
export const isWorkflow = ({ kind }: Task): boolean => kind === 'goal' || kind === 'pipeline';

/** One of the tasks that a goal was split into. */
export const isPlanned = ({ partOf, role }: Task): boolean =>
  partOf !== undefined && (role === undefined || role === 'revise');

/** A step whose branch becomes the goal's. */
export const isMerge = ({ role }: Task): boolean => role === 'merge' || role === 'verify';

/** The attempt that has begun and not yet been reconciled. */
export function openAttempt(task: Task): Attempt | undefined {
  const last = task.attempts.at(-1);
  return last?.endedAt === undefined ? last : undefined;
}

/** The attempts since the task was last retried or revised. */
export const currentAttempts = (task: Task): Attempt[] => task.attempts.slice(task.fromAttempt ?? 0);

/** The providers that changed the task's files. */
export function authors(task: Task): string[] {
  return [...new Set(task.attempts.flatMap((a) => (a.step === 'work' && a.changed && a.provider ? [a.provider] : [])))];
}

export function totalTokens(attempts: readonly Attempt[]): Tokens {
  const sum = (kind: keyof Tokens): number => attempts.reduce((total, a) => total + (a.tokens?.[kind] ?? 0), 0);
  return { input: sum('input'), cached: sum('cached'), output: sum('output') };
}

export const title = (task: Task, length = 40): string => oneLine(task.title ?? task.prompt, length);

let collator: Intl.Collator | undefined;

export const inStepOrder = (a: Task, b: Task): number =>
  Number(b.role === 'plan') - Number(a.role === 'plan') || oldestFirst(a, b);

export function oldestFirst(a: Task, b: Task): number {
  const byTime = a.createdAt === b.createdAt ? 0 : Date.parse(a.createdAt) - Date.parse(b.createdAt);
  if (byTime) return byTime;
  collator ??= new Intl.Collator('en', { numeric: true });
  return collator.compare(a.taskId, b.taskId);
}

/** Whether verify failed on the base too, in which case the task's own work may not be at fault. */
export function failsOnBase(task: Task): boolean {
  const outcome = task.attempts.findLast(({ onBase }) => onBase)?.outcome;
  return outcome === 'error' || outcome === 'timeout';
}
