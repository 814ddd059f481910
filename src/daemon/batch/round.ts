// Each base has one batch, which is built again whenever it is out of date. One building of it is a round.

import { randomBytes } from 'node:crypto';
import { branchName, type Repository } from '../../git/repository.ts';
import { isSameVersion, type Member, type Round, tasksIn } from '../../state/batch.ts';
import type { Batch, Task, TaskChange } from '../../state/task.ts';
import { DEFAULT_AGENT, isFinished } from '../../state/task.ts';
import { createTasks, newTask } from '../../state/task-file.ts';
import type { TaskStore } from '../../state/task-store.ts';
import { resumed, transition } from '../../state/transitions.ts';
import { count } from '../../text/amounts.ts';
import { refOf } from '../../workspace/ancestry.ts';
import { isUsersNow } from '../../workspace/batch/branch.ts';
import { holdCommits } from '../../workspace/holds.ts';
import type { Context } from '../context.ts';
import { erase } from '../requests/remove.ts';
import { isOutdated, isUsable } from './steps.ts';

export interface Choice extends Pick<Round, 'members' | 'gates' | 'chosenFrom' | 'caller'> {
  base: string;
  baseCommit: string;
}

/** Whether it was begun on the base as it now is, and with the same gates. */
export const isBuiltOn = (
  batch: Batch | undefined,
  { baseCommit, gates }: Pick<Choice, 'baseCommit' | 'gates'>,
): batch is Batch => batch?.baseCommit === baseCommit && batch.batchRound.gates === gates;

const isSameMember = (one: Member, other: Member): boolean => isSameVersion(one, other) && one.from === other.from;

export const holdsAll = (members: readonly Member[], some: readonly Member[]): boolean =>
  some.every((one) => members.some((other) => isSameMember(one, other)));

/** Whether building it again from these members would come to the same. */
export function standsFor(store: TaskStore, batch: Batch, members: readonly Member[]): boolean {
  const { members: own, leftOut } = batch.batchRound;
  const isSame = (some: readonly Member[]): boolean => some.length === members.length && holdsAll(members, some);
  if (batch.status === 'running') return isSame(own);
  // A task with a finding against it is no longer ready, and nor are its children.
  const blamed = new Set<string>();
  for (const { taskId, needs } of own) {
    const { cause } = leftOut.find((each) => each.taskId === taskId) ?? {};
    if (cause === 'parent' ? needs.some((id) => blamed.has(id)) : cause && cause !== 'waiting') blamed.add(taskId);
  }
  return (
    batch.status === 'complete' &&
    !hasBeenMended(store, batch) &&
    isSame(own.filter(({ taskId }) => !blamed.has(taskId)))
  );
}

/** Whether a resolution that it did not wait for has ended since. */
export const hasBeenMended = (store: TaskStore, { batchRound }: Batch): boolean =>
  batchRound.leftOut.some(
    ({ cause, step = '' }) => cause === 'waiting' && [store.get(step)].every((task) => !task || isFinished(task)),
  );

/** `afresh` is the tasks whose failed resolutions are to be tried again. */
export async function beginRound(
  context: Context,
  repository: Repository,
  { base, baseCommit, ...chosen }: Choice,
  afresh: readonly string[] = [],
): Promise<string> {
  const { dir, store } = context;
  const earlier = store.batchOf(base);
  const taskId = earlier?.taskId ?? `batch_${randomBytes(4).toString('hex')}`;
  const batchRound = { ...chosen, number: (earlier?.batchRound.number ?? 0) + 1, leftOut: [] };
  const fields = { baseCommit, startCommit: baseCommit, batchRound };
  const batch = {
    ...(earlier ?? newTask({ kind: 'batch', taskId, agent: DEFAULT_AGENT, prompt: `the batch for ${base}`, base })),
    ...fields,
  };
  await holdCommits(context, repository, batch);
  if (earlier) context.update(taskId, (current) => resumed({ ...current, ...fields }));
  else createTasks(dir, [transition(batch, { status: 'running' })]);
  store.load(taskId);
  context.log(`merging ${count(tasksIn(chosen.members).length, 'task')} onto ${base}`, taskId);

  const isSpent = (step: Task): boolean =>
    step.status === 'cancelled' ||
    isOutdated(store, step) ||
    (afresh.includes(step.batchConflict?.taskId ?? '') && (!isUsable(step) || hasFailedVerify(step))) ||
    hasNewTip(step);
  const hasFailedVerify = (step: Task): boolean =>
    store.get(step.batchConflict?.taskId ?? '')?.leftOutOfBatch?.resolution === step.taskId;
  const hasNewTip = ({ batchConflict: conflict }: Task): boolean =>
    (conflict ? [conflict, ...conflict.with] : []).some((one) =>
      chosen.members.some(({ taskId: id, head }) => id === one.taskId && head !== one.head),
    );
  await erase(
    context,
    repository,
    store.stepsOf(taskId).filter((step) => isFinished(step) && isSpent(step)),
  );
  return taskId;
}

/** A branch that the user has committed to, or has checked out, is left as it is, and the batch takes another. */
export async function moveBatchBranch(
  context: Context,
  repository: Repository,
  batch: Batch,
  head: string,
): Promise<TaskChange> {
  const standard = branchName(batch.taskId);
  const branch = (await isUsersNow(context, repository, batch))
    ? `${standard}+${randomBytes(4).toString('hex')}`
    : (batch.branch ?? standard);
  await holdCommits(context, repository, { ...batch, branch, head, movingFrom: batch.head });
  // Saved first, so that a crash here does not make the branch look like the user's.
  context.update(batch.taskId, (current) => ({ ...current, branch, head, movingFrom: batch.head }));
  await repository.git.text(['update-ref', refOf({ ...batch, branch }), head]);
  return { movingFrom: undefined };
}
