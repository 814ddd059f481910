// Makes a batch's steps. Each is an ordinary task, whose id derives from the batch's.

import { conflictPrompt } from '../../briefing/conflict.ts';
import { branchName, type Repository } from '../../git/repository.ts';
import { warningsOfWork } from '../../readiness/warnings.ts';
import { idsOf } from '../../state/batch.ts';
import { type Batch, DEFAULT_AGENT, isFinished, type Task, title } from '../../state/task.ts';
import { createTasks } from '../../state/task-file.ts';
import type { TaskStore } from '../../state/task-store.ts';
import { count } from '../../text/amounts.ts';
import { digestOf } from '../../text/digest.ts';
import { iso } from '../../text/time.ts';
import { newStep } from '../../workflows/move.ts';
import { holdCommits } from '../../workspace/holds.ts';
import type { Context } from '../context.ts';

export type Conflict = NonNullable<Task['batchConflict']>;

export async function addStep(context: Context, repository: Repository, step: Task): Promise<void> {
  if (context.store.has(step.taskId)) return;
  await holdCommits(context, repository, step);
  createTasks(context.dir, [step]);
  context.store.load(step.taskId);
}

export function trialStep(batch: Batch, tasks: string[], number: number, commit: string): Task {
  const { base, baseCommit, batchRound: round } = batch;
  const isWhole = commit === batch.head && tasks.length > 0;
  const prompt = isWhole
    ? `${count(tasks.length, 'task')} on ${base}`
    : tasks.length > 0
      ? `${tasks.length} of the ${round.commits?.length} tasks on ${base}`
      : `${base} by itself`;
  return newStep(batch, `${round.number}-trial${number}`, {
    kind: 'trial',
    agent: DEFAULT_AGENT,
    prompt,
    step: 'verify',
    base,
    baseCommit,
    startCommit: baseCommit,
    head: commit,
    // The base is tried to learn whether the suite works now, which a kept pass cannot say.
    retriedAt: tasks.length === 0 ? iso(Date.now()) : undefined,
    batchTrial: { round: round.number, number, tasks },
  });
}

/** `start` holds the conflict's markers. `key` stands for the tree that the task was merged into. */
export function resolutionStep(store: TaskStore, batch: Batch, conflict: Conflict, start: string, key: string): Task {
  const [task, ...rivals] = idsOf([conflict, ...conflict.with]).flatMap((id) => store.get(id) ?? []);
  if (!task) throw new Error(`task ${conflict.taskId} is gone`);
  const { files, locks } = conflict;
  const step = newStep(batch, `${batch.batchRound.number}-resolve-${digestOf(`${task.taskId} ${key}`, 6)}`, {
    kind: 'resolution',
    agent: DEFAULT_AGENT,
    title: `the conflict of ${title(task, 60)}`,
    prompt: conflictPrompt(task, rivals, files.length > 0 ? files : locks),
    // Whoever the user chose for the task may see it, and gets no more access than it had.
    chain: task.chain,
    guest: task.guest,
    confined: [task, ...rivals].some(({ confined }) => confined) || undefined,
    review: [task, ...rivals].some(({ review }) => review) || undefined,
    base: batch.base,
    baseCommit: batch.baseCommit,
    startCommit: start,
    head: start,
    batchConflict: conflict,
    // Putting a conflict to an agent is itself a repair.
    ...(files.length > 0 ? { conflicts: files, repairs: 1 } : { step: 'install', gatesOnly: true, verify: '' }),
  });
  return { ...step, branch: branchName(step.taskId) };
}

/** Whether nothing could come of a step any more. */
export function isOutdated(store: TaskStore, { partOf = '', batchTrial, batchConflict }: Task): boolean {
  const batch = store.get(partOf);
  if (batchTrial)
    return !store.problem(partOf) && (batch?.status !== 'running' || batch.batchRound?.number !== batchTrial.round);
  return (batchConflict ? [batchConflict, ...batchConflict.with] : []).some(({ taskId, head }) => {
    const task = store.get(taskId);
    return task ? !isFinished(task) || task.discarded || task.merged?.head === head : !store.has(taskId);
  });
}

/** Why a finished resolution cannot be used. */
export function whyUnusable(step: Task): string | undefined {
  if (step.status === 'failed') return step.error;
  const { code, names = [] } = warningsOfWork(step, []).find(({ needsAttention }) => needsAttention) ?? {};
  return code && (code === 'partial' ? `its agent says: ${names.join('; ')}` : `its resolution needs a look (${code})`);
}

export const isUsable = (step: Task): boolean => isFinished(step) && !whyUnusable(step);
