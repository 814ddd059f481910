// A batch's steps: a resolution for each conflict, a trial of the whole and, if that fails, trials of its parts.

import { gatesKey } from '../rules/trial-keys.ts';
import type { LeftOut, Round } from '../state/batch.ts';
import { idsOf, versionOfMember } from '../state/batch.ts';
import type { Batch, Task } from '../state/task.ts';
import { isFinished } from '../state/task.ts';
import type { Phase } from '../state/transitions.ts';
import { findCulprit, isFlaky, isSameSet, type Run } from './culprit.ts';

export type BatchMove =
  /** Merge the members. `deferred` is the resolutions that no provider can take now. */
  | { type: 'build'; deferred: string[] }
  | { type: 'try'; tasks: string[]; number: number }
  | { type: 'leave-out'; leftOut: LeftOut }
  | { type: 'end'; phase: Phase; flaky?: boolean };

export interface BatchOutlook {
  /** Whether a step is at work, or waits only for its turn. */
  couldStart(step: Task): boolean;
  /** Whether a task's own gates found the suite flaky. */
  wasFlaky(id: string): boolean;
}

const failure = (error: string): BatchMove => ({ type: 'end', phase: { status: 'failed', error } });
const CANCELLED: BatchMove = { type: 'end', phase: { status: 'cancelled' } };

export function advanceBatch(batch: Batch, steps: readonly Task[], outlook: BatchOutlook): BatchMove | undefined {
  const { commits, awaits, gates } = batch.batchRound;
  if (!commits) {
    const awaited = steps.find(({ taskId }) => taskId === awaits);
    if (awaited?.status === 'cancelled') return CANCELLED;
    const deferred = steps.filter((step) => !isFinished(step) && !outlook.couldStart(step));
    return awaited && !isFinished(awaited) && !deferred.includes(awaited)
      ? undefined
      : { type: 'build', deferred: idsOf(deferred) };
  }
  if (commits.length === 0) return failure('every task was left out');
  return gates ? test(batch, steps, outlook) : { type: 'end', phase: { status: 'complete' } };
}

function test(batch: Batch, steps: readonly Task[], outlook: BatchOutlook): BatchMove | undefined {
  const round = batch.batchRound;
  const trials = steps
    .filter(({ batchTrial }) => batchTrial?.round === round.number)
    .sort((a, b) => (a.batchTrial?.number ?? 0) - (b.batchTrial?.number ?? 0));
  const last = trials.at(-1);
  if (last?.status === 'cancelled') return CANCELLED;
  if (last && !isFinished(last)) return outlook.couldStart(last) ? undefined : failure('verify could not be started');
  // A trial runs with the settings of its moment, which the user may have been editing.
  if (trials.some((step) => hadOtherGates(step, round))) return CANCELLED;
  const { trial, outcome = 'lost' } = last?.attempts.at(-1) ?? {};
  if (last?.error && (!trial || trial.failedIn === 'checkout' || outcome === 'lost'))
    return failure(`verify could not be run: ${last.error}`);

  const order = idsOf(round.commits ?? []);
  const runs = runsOf(batch, order, trials);
  const lastFailure = (tasks: readonly string[]): Task | undefined =>
    runs.findLast((run) => !run.passed && isSameSet(run.tasks, tasks))?.step;
  const found = findCulprit({
    order,
    needs: (id) => [...parentsOf(round, id), ...rivalsOf(round, steps, id)],
    runs,
    unmergeable: round.unmergeable,
    flaky: order.some(outlook.wasFlaky),
  });
  switch (found.type) {
    case 'untried':
      return { type: 'try', tasks: found.tasks, number: (last?.batchTrial?.number ?? 0) + 1 };
    case 'passes':
      return { type: 'end', phase: { status: 'complete' }, flaky: isFlaky(runs) || undefined };
    case 'base-fails':
      return failure(`verify fails on ${batch.base} itself, so no task is blamed: ${lastFailure([])?.error}`);
    case 'culprit': {
      const own = new Set([found.taskId]);
      for (const id of own) for (const parent of parentsOf(round, id)) own.add(parent);
      const failing = round.members.filter(({ taskId }) => found.failing.includes(taskId)).map(versionOfMember);
      const culprit = failing.find(({ taskId }) => taskId === found.taskId);
      const { error: reason, taskId: step } = lastFailure(found.failing) ?? {};
      const others = failing.filter(({ taskId }) => !own.has(taskId));
      const { resolution } = round.commits?.find(({ taskId }) => taskId === found.taskId) ?? {};
      const finding = { cause: 'fails', with: others, reason, step, resolution } as const;
      return culprit && { type: 'leave-out', leftOut: { ...culprit, ...finding } };
    }
  }
}

function hadOtherGates({ attempts }: Task, { gates }: Round): boolean {
  const { settings, command = '' } = attempts.at(-1) ?? {};
  return settings !== undefined && gatesKey(settings, command) !== gates;
}

function runsOf({ head }: Batch, order: readonly string[], trials: readonly Task[]): (Run & { step: Task })[] {
  const sandboxOf = ({ attempts }: Task) => attempts.at(-1)?.sandbox;
  // Once the base is seen to pass only outside the sandbox, a failure inside says nothing.
  const isUnfit = trials.some((step) => sandboxOf(step) === 'unfit');
  return (
    trials
      .map((step) => ({ step, tasks: step.batchTrial?.tasks ?? [], passed: step.status === 'complete' }))
      .filter(({ step, passed }) => passed || !isUnfit || sandboxOf(step) !== 'on' || step.head === step.baseCommit)
      // Only a trial of the very commit speaks for the whole.
      .filter(({ step, tasks }) => step.head === head || !isSameSet(tasks, order))
  );
}

const parentsOf = ({ members }: Round, id: string): string[] =>
  members.find(({ taskId }) => taskId === id)?.needs ?? [];

/** A resolution holds both sides of its conflict, so it is no use without them. */
function rivalsOf({ commits }: Round, steps: readonly Task[], id: string): string[] {
  const { resolution } = commits?.find(({ taskId }) => taskId === id) ?? {};
  return idsOf(steps.find(({ taskId }) => taskId === resolution)?.batchConflict?.with ?? []);
}
