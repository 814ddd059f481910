import { failedParent } from '../../schedule/parents.ts';
import { Refusal } from '../../state/errors.ts';
import { isWork } from '../../state/steps.ts';
import type { TaskChange } from '../../state/task.ts';
import { isAsking, isDraft, isFinished, openAttempt, type Task } from '../../state/task.ts';
import { cancelled, resumed, withAttempt } from '../../state/transitions.ts';
import { someOf } from '../../text/plain.ts';
import { checkedOutByUser } from '../../workspace/locate.ts';
import { prepare } from '../../workspace/prepare.ts';
import { removeIfSaved } from '../../workspace/save.ts';
import type { Context } from '../context.ts';

/** Changes a task and stamps it with the request, in one write. */
export type Apply = (id: string, change: (task: Task) => Task) => void;

export const NO_COMMITS = {
  head: undefined,
  startCommit: undefined,
  baseCommit: undefined,
  follows: undefined,
  mergedParts: undefined,
  movingFrom: undefined,
  unmarked: undefined,
};

/** An agent's file can change, or go with a switch of branch. What only read must not come back as a writer. */
export const keptReadOnly = ({ attempts }: Task): TaskChange =>
  attempts.findLast(isWork)?.access === 'read-only' ? { readOnly: true } : {};

export async function refuseIfCheckedOut(context: Context, task: Task, verb: string): Promise<void> {
  const taken = await checkedOutByUser(context, task);
  if (taken) throw new Refusal(`${taken}. Switch to another branch there, then ${verb} it.`);
}

export async function cancel(context: Context, apply: Apply, task: Task): Promise<string[]> {
  const id = task.taskId;
  if (task.status === 'cancelled') return [];
  if (openAttempt(task)) {
    apply(id, (current) => withAttempt(current, { outcome: 'cancelled', reason: undefined }));
    context.wake(id);
    return [];
  }
  apply(id, (current) => cancelled(current));
  await removeIfSaved(context, task);
  return task.pid ? [`Process ${task.pid} was not started by nightq, so it has been left running.`] : [];
}

/** A goal or pipeline that has ended goes on when one of its steps does. */
export function reviveWhole(context: Context, { partOf }: Task): void {
  if (partOf && context.store.has(partOf))
    context.update(partOf, (whole) => (isFinished(whole) ? resumed(whole) : whole));
}

export function releaseHold(context: Context, apply: Apply, task: Task): string[] {
  const held = context.store
    .loadAll()
    .stepsOf(task.taskId)
    .filter(({ hold }) => hold);
  if (held.length === 0 && !task.hold && !isDraft(task) && !task.at)
    throw new Refusal(`Task ${task.taskId} is not on hold.`);
  const { store } = context;
  if (store.hasUnreadableStep(task.taskId))
    throw new Refusal(
      `Nothing was released. ${store
        .problems()
        .map(({ message }) => message)
        .join(' ')}`,
    );
  // A task that the user deleted from the draft is no longer waited for.
  for (const step of held)
    context.update(step.taskId, (current) => ({
      ...current,
      hold: undefined,
      after: current.after?.filter((id) => store.has(id)),
    }));
  apply(task.taskId, (current) => ({ ...current, hold: undefined, at: undefined, draft: undefined }));
  return [];
}

export function refuseIfBlocked({ store }: Context, task: Task): void {
  const parent = failedParent(task, (id) => store.load(id));
  if (parent)
    throw new Refusal(
      `Its parent ${parent.taskId} is ${parent.status}. Retrying that revives this one too: agents retry ${parent.taskId}`,
    );
}

/** Brings back the workspace, for the user to take over. */
export async function restore(context: Context, task: Task): Promise<string[]> {
  if ((task.attempts.length === 0 && !task.branch) || task.discarded)
    throw new Refusal(`Task ${task.taskId} has no work to open.`);
  await prepare(context, { ...task, ...keptReadOnly(task) });
  return [];
}

/** A goal stands for its step, if only one has asked. */
export function answer(context: Context, apply: Apply, task: Task, text: string): string[] {
  const [asker, ...others] = [task, ...context.store.stepsOf(task.taskId)].filter(isAsking);
  if (!asker)
    throw new Refusal(
      `Task ${task.taskId} is not waiting for an answer. To tell it something: agents ${isFinished(task) ? 'revise' : 'note'} ${task.taskId} "<text>"`,
    );
  if (others.length > 0)
    throw new Refusal(
      `Several of its steps have asked. Answer each: ${someOf([asker, ...others].map(({ taskId }) => taskId))}`,
    );
  apply(asker.taskId, (current) => ({
    ...current,
    question: undefined,
    answers: [...(current.answers ?? []), { question: current.question ?? '', answer: text }],
    account: withNothingLeft(current),
  }));
  return [];
}

/** With a new word from the user, it is the next account that says what is left. */
export const withNothingLeft = ({ account }: Task): Task['account'] =>
  account && { ...account, left: [], leftBefore: [...(account.leftBefore ?? []), ...account.left] };
