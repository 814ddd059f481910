// Carries out what src/workflows/batch.ts decides. The batch's own file is saved last, so each move is safe to repeat.

import type { Repository } from '../../git/repository.ts';
import { idsOf, type Round, tasksIn } from '../../state/batch.ts';
import type { Batch, TaskChange } from '../../state/task.ts';
import { isFinished } from '../../state/task.ts';
import { type Phase, transition } from '../../state/transitions.ts';
import type { BatchMove } from '../../workflows/batch.ts';
import { refOf } from '../../workspace/ancestry.ts';
import { saveCommits } from '../../workspace/holds.ts';
import { checkedOutByUser, locate } from '../../workspace/locate.ts';
import type { Context } from '../context.ts';
import { type Building, buildPart, buildWhole } from './build.ts';
import { moveBatchBranch } from './round.ts';
import { addStep, trialStep } from './steps.ts';

export async function makeBatchMove(
  context: Context,
  repository: Repository,
  batch: Batch,
  move: BatchMove,
): Promise<void> {
  const { store, configuration } = context;
  const { batchRound: round } = batch;
  const gates = configuration.gates(batch.base, undefined);
  const building: Building = { git: repository.git.cached(), prefix: repository.prefix, store, batch, gates };
  const save = (changed: Partial<Round>, fields?: TaskChange): void =>
    void context.update(batch.taskId, (current) => ({ ...current, ...fields, batchRound: { ...round, ...changed } }));

  switch (move.type) {
    case 'build': {
      const built = await buildWhole(building, move.deferred);
      if ('awaits' in built) {
        await addStep(context, repository, built.awaits);
        return save({ awaits: built.awaits.taskId });
      }
      const moved = await moveBatchBranch(context, repository, batch, built.commits.at(-1)?.commit ?? batch.baseCommit);
      return save({ ...built, awaits: undefined }, moved);
    }
    case 'try': {
      const commit = await buildPart(building, move.tasks);
      if (!commit) return save({ unmergeable: [...(round.unmergeable ?? []), move.tasks] });
      return addStep(context, repository, trialStep(batch, move.tasks, move.number, commit));
    }
    case 'leave-out':
      return save({ leftOut: [...round.leftOut, move.leftOut], commits: undefined });
    case 'end':
      await recordFindings(context, repository, batch, move.phase);
      await removeStepBranches(context, repository, batch);
      return endBatch(context, batch, move.phase, move.flaky);
  }
}

export function endBatch(context: Context, { taskId, batchRound }: Batch, phase: Phase, flaky?: boolean): void {
  context.update(taskId, (current) =>
    current.status === 'running' ? transition({ ...current, batchRound: { ...batchRound, flaky } }, phase) : current,
  );
}

/** What is known against a task must outlast this batch: once the others have landed, it would look ready again. */
async function recordFindings(
  context: Context,
  repository: Repository,
  batch: Batch,
  { status }: Phase,
): Promise<void> {
  const { baseCommit, batchRound: round } = batch;
  for (const { taskId } of tasksIn(round.members)) {
    const task = context.store.load(taskId);
    // How a task fares on another branch says nothing about its own base.
    if (task?.base !== batch.base) continue;
    const found = round.leftOut.find((each) => each.taskId === taskId);
    const earlier = task.leftOutOfBatch;
    if (found && found.cause !== 'waiting' && found.cause !== 'parent') {
      // The tasks that it fails with may be in the base by now.
      const withBase = found.with.length === 0 || undefined;
      const others = withBase && earlier?.head === found.head ? earlier.with : found.with;
      await saveCommits(context, repository, task, {
        leftOutOfBatch: { ...found, with: others, withBase, baseCommit },
      });
    } else if (earlier && status === 'complete' && round.gates && idsOf(round.commits ?? []).includes(taskId))
      context.update(taskId, (current) => ({ ...current, leftOutOfBatch: undefined }));
  }
}

/** A finished resolution's commits are held, so its branch would only be in the user's way. */
async function removeStepBranches(context: Context, repository: Repository, batch: Batch): Promise<void> {
  const { git } = repository;
  for (const step of context.store.stepsOf(batch.taskId).filter((each) => each.branch && isFinished(each))) {
    if ((await git.commit(refOf(step))) !== step.head) continue;
    if ((await locate(context, step)).worktree || (await checkedOutByUser(context, step))) continue;
    await git.text(['update-ref', '-d', refOf(step)]);
  }
}
