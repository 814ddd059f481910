// Which group a finished task is in. Only here is anything called ready.

import type { LeftOut, Version } from '../state/batch.ts';
import { isMergedOnHost, lastPush } from '../state/pull-request.ts';
import type { Task } from '../state/task.ts';
import { attemptsOf, verdictOf } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { phaseOf } from '../state/transitions.ts';
import type { Stale } from '../workspace/parents-work.ts';
import type { WorkState } from './examine.ts';
import type { WarningCode } from './warnings.ts';
import { isUnchanged, warningsOfWork } from './warnings.ts';

/** A task is `ready` to merge, needs the user's `attention`, is still `open`, or is `done` with nothing left to do. */
export type Category =
  | { group: 'ready'; reason: 'ready' }
  | { group: 'open'; reason: 'under-way' }
  | { group: 'open'; reason: 'in-review'; isPushed: boolean }
  | { group: 'attention'; reason: 'closed' }
  | { group: 'attention'; reason: 'host-trouble' | 'unanswered'; why: string }
  | { group: 'attention'; reason: 'stuck' | 'needs-run' | 'rejected' | 'unchanged' }
  | { group: 'attention'; reason: 'failed'; error: string }
  | { group: 'attention'; reason: 'warned'; codes: WarningCode[]; parent?: string }
  | { group: 'attention'; reason: 'left-out'; leftOut: LeftOut; othersHaveLanded: boolean }
  | { group: 'attention'; reason: 'stranded'; what: string }
  | { group: 'attention'; reason: 'stale'; stale: Stale }
  | { group: 'attention'; reason: 'conflicts' | 'undecided'; files: string[] }
  | { group: 'done'; reason: 'discarded' | 'deleted' | 'detached' | 'cancelled' | 'kept' | 'answered' | 'here' }
  | { group: 'done'; reason: 'merged'; into?: string }
  | { group: 'done'; reason: 'in-folder'; folder: string };

/** Its own warnings first, and then those of a parent that a merge would bring. */
function whenWarned(store: TaskStore, task: Task, work: WorkState): Category | undefined {
  for (const each of [{ task, ...work }, ...work.parents].filter(({ accepted }) => !accepted)) {
    const found = warningsOfWork(each.task, store.stepsOf(each.task.taskId), each.inspection);
    const codes = [...new Set(found.flatMap(({ code, needsAttention }) => (needsAttention ? code : [])))];
    if (codes.length > 0)
      return { group: 'attention', reason: 'warned', codes, parent: each.task === task ? undefined : each.task.taskId };
  }
  return undefined;
}

/** A batch has left it out, or a parent that a merge would bring. */
function whenLeftOut(store: TaskStore, work: WorkState): Category | undefined {
  const leftOut = [work, ...work.parents].find((each) => each.leftOut)?.leftOut;
  const isWaiting = ({ taskId, head }: Version): boolean =>
    store.has(taskId) && store.get(taskId)?.merged?.head !== head;
  return (
    leftOut && { group: 'attention', reason: 'left-out', leftOut, othersHaveLanded: !leftOut.with.some(isWaiting) }
  );
}

const ANSWERED: Category = { group: 'done', reason: 'answered' };

export function whenFinished(store: TaskStore, task: Task, work: WorkState): Category {
  const { standing, stranded, writes, folder, accepted } = work;
  const phase = phaseOf(task);
  if (stranded) return { group: 'attention', reason: 'stranded', what: stranded };
  if (task.discarded) return { group: 'done', reason: 'discarded' };
  if (verdictOf(task) === 'rejected') return accepted ? ANSWERED : { group: 'attention', reason: 'rejected' };
  if (isMergedOnHost(task, work.tip)) return { group: 'done', reason: 'merged' };
  if (standing.state === 'merged') return { group: 'done', reason: 'merged', into: standing.into };
  if (standing.state === 'deleted' || standing.state === 'detached') return { group: 'done', reason: standing.state };
  if (phase.status === 'failed') return { group: 'attention', reason: 'failed', error: phase.error };
  if (phase.status === 'cancelled')
    return { group: 'done', reason: standing.state === 'unmerged' ? 'kept' : 'cancelled' };
  if (isUnchanged(attemptsOf(task, store.stepsOf(task.taskId)), work))
    return accepted ? ANSWERED : { group: 'attention', reason: 'unchanged' };
  if (standing.state === 'unmerged') {
    const { stale, conflicts, undecided } = standing;
    const { state, trouble, within } = task.onCodeHost ?? {};
    if (state === 'closed' || within?.open === false) return { group: 'attention', reason: 'closed' };
    if (trouble && trouble.head === work.tip && !(trouble.feedback && accepted))
      return { group: 'attention', reason: trouble.feedback ? 'unanswered' : 'host-trouble', why: trouble.why };
    if (stale) return { group: 'attention', reason: 'stale', stale };
    if (conflicts.length > 0) return { group: 'attention', reason: 'conflicts', files: conflicts };
    if (undecided.length > 0 && !accepted) return { group: 'attention', reason: 'undecided', files: undecided };
    // Work that is with the team's reviewers is theirs to merge.
    const sound: Category =
      state === 'open' || within
        ? { group: 'open', reason: 'in-review', isPushed: lastPush(task)?.head === work.tip }
        : { group: 'ready', reason: 'ready' };
    return whenWarned(store, task, work) ?? whenLeftOut(store, work) ?? sound;
  }
  const warned = whenWarned(store, task, work);
  if (warned) return warned;
  if (!writes || (task.kind === 'goal' && !task.branch)) return ANSWERED;
  if (task.here) return { group: 'done', reason: 'here' };
  return folder ? { group: 'done', reason: 'in-folder', folder } : { group: 'done', reason: 'merged' };
}

/** Whether the user's word is all that it lacks. Any other need for attention takes more work, or git. */
export const isAcceptable = ({ group, reason }: Category): boolean =>
  group === 'ready' || ['warned', 'left-out', 'undecided', 'unchanged', 'rejected', 'unanswered'].includes(reason);
