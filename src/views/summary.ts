// The one account of a task, which status, the report, the console and MCP all show. words.ts puts it into words.

import { lastOf } from '../gates/gate.ts';
import type { DiffSize } from '../git/diff.ts';
import type { WaitReason } from '../schedule/wait-reason.ts';
import type { Attempt } from '../state/attempt.ts';
import type { Directory } from '../state/directory.ts';
import { isWorkflow } from '../state/kinds.ts';
import { isWork } from '../state/steps.ts';
import type { Task } from '../state/task.ts';
import { attemptsOf, currentAttempts, isDraft, isFinished, verdictOf } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import type { Phase } from '../state/transitions.ts';
import { phaseOf } from '../state/transitions.ts';
import type { Stale } from '../workspace/parents-work.ts';
import type { WorkState } from './examine.ts';
import type { OwnWords } from './own-words.ts';
import { ownWordsOf } from './own-words.ts';
import type { QueueSnapshot } from './snapshot.ts';
import type { Warning, WarningCode } from './warnings.ts';
import { isUnchanged, warningsOf, warningsOfWork } from './warnings.ts';

/** A task is `ready` to merge, needs the user's `attention`, is still `open`, or is `done` with nothing left to do. */
export type Category =
  | { group: 'ready'; reason: 'ready' }
  | { group: 'open'; reason: 'under-way' }
  | { group: 'attention'; reason: 'stuck' | 'needs-run' | 'rejected' | 'unchanged' }
  | { group: 'attention'; reason: 'failed'; error: string }
  | { group: 'attention'; reason: 'warned'; codes: WarningCode[]; parent?: string }
  | { group: 'attention'; reason: 'stranded'; what: string }
  | { group: 'attention'; reason: 'stale'; stale: Stale }
  | { group: 'attention'; reason: 'conflicts' | 'undecided'; files: string[] }
  | { group: 'done'; reason: 'discarded' | 'deleted' | 'detached' | 'cancelled' | 'kept' | 'answered' | 'here' }
  | { group: 'done'; reason: 'merged'; into?: string }
  | { group: 'done'; reason: 'in-folder'; folder: string };

export interface TaskSummary {
  task: Task;
  phase: Phase;
  /** Absent for a finished task whose work has not been examined, so that nothing is called ready on a guess. */
  category?: Category;
  wait?: WaitReason;
  warnings: Warning[];
  diff?: DiffSize;
  verify?: 'passed' | 'failed';
  verdict?: Attempt['verdict'];
  reviewer?: string;
  /** A goal's are those of its steps. */
  attempts: Attempt[];
  /** Those who worked on it, in order. */
  providers: string[];
  /** Read only when asked for, since most lists do not show them. */
  ownWords(): OwnWords;
}

export interface ViewContext {
  dir: Directory;
  store: TaskStore;
  snapshot: QueueSnapshot;
  workOf?(task: Task): WorkState | undefined;
}

export function summarize(context: ViewContext, task: Task): TaskSummary {
  const steps = context.store.stepsOf(task.taskId);
  const attempts = attemptsOf(task, steps);
  const counted = isFinished(task) ? attempts : currentAttempts({ ...task, attempts });
  const [verify, review] = [lastOf('verify', counted), lastOf('review', counted)];
  const work = context.workOf?.(task);
  return {
    task,
    phase: phaseOf(task),
    category: categorize(context, task),
    wait: context.snapshot.waitOf(task),
    warnings: warningsOf(task, steps, work),
    ownWords: () => ownWordsOf(task, steps, review),
    diff: work?.diff,
    verify: verify && (verify.outcome === 'ok' ? 'passed' : 'failed'),
    verdict: verdictOf(task) ?? review?.verdict,
    reviewer: (verdictOf(task) ? attempts.at(-1) : review)?.provider,
    attempts,
    providers: [...new Set(attempts.filter(isWork).flatMap(({ provider }) => provider ?? []))],
  };
}

export function categorize({ store, snapshot, workOf }: ViewContext, task: Task): Category | undefined {
  if (isFinished(task)) {
    const work = workOf?.(task);
    return work && whenFinished(store, task, work);
  }
  const needsNobody = task.hold || isDraft(task) || (task.status === 'running' && !isWorkflow(task));
  if (!needsNobody && !snapshot.isMoving(task)) return { group: 'attention', reason: 'stuck' };
  const isServed = snapshot.daemon?.open || snapshot.daemon?.serving.includes(task.taskId);
  return needsNobody || isServed ? { group: 'open', reason: 'under-way' } : { group: 'attention', reason: 'needs-run' };
}

/** Its own warnings first, and then those of a parent that a merge would bring. */
function whenWarned(store: TaskStore, task: Task, { inspection, parents }: WorkState): Category | undefined {
  for (const each of [{ task, inspection }, ...parents]) {
    const found = warningsOfWork(each.task, store.stepsOf(each.task.taskId), each.inspection);
    const codes = [...new Set(found.flatMap(({ code, needsAttention }) => (needsAttention ? code : [])))];
    if (codes.length > 0)
      return { group: 'attention', reason: 'warned', codes, parent: each.task === task ? undefined : each.task.taskId };
  }
  return undefined;
}

function whenFinished(store: TaskStore, task: Task, work: WorkState): Category {
  const { standing, stranded, writes, folder } = work;
  const phase = phaseOf(task);
  if (stranded) return { group: 'attention', reason: 'stranded', what: stranded };
  if (task.discarded) return { group: 'done', reason: 'discarded' };
  if (verdictOf(task) === 'rejected') return { group: 'attention', reason: 'rejected' };
  if (standing.state === 'merged') return { group: 'done', reason: 'merged', into: standing.into };
  if (standing.state === 'deleted' || standing.state === 'detached') return { group: 'done', reason: standing.state };
  if (phase.status === 'failed') return { group: 'attention', reason: 'failed', error: phase.error };
  if (phase.status === 'cancelled')
    return { group: 'done', reason: standing.state === 'unmerged' ? 'kept' : 'cancelled' };
  if (isUnchanged(attemptsOf(task, store.stepsOf(task.taskId)), work))
    return { group: 'attention', reason: 'unchanged' };
  if (standing.state === 'unmerged') {
    const { stale, conflicts, undecided } = standing;
    if (stale) return { group: 'attention', reason: 'stale', stale };
    if (conflicts.length > 0) return { group: 'attention', reason: 'conflicts', files: conflicts };
    if (undecided.length > 0) return { group: 'attention', reason: 'undecided', files: undecided };
    return whenWarned(store, task, work) ?? { group: 'ready', reason: 'ready' };
  }
  const warned = whenWarned(store, task, work);
  if (warned) return warned;
  if (!writes || (task.kind === 'goal' && !task.branch)) return { group: 'done', reason: 'answered' };
  if (task.here) return { group: 'done', reason: 'here' };
  return folder ? { group: 'done', reason: 'in-folder', folder } : { group: 'done', reason: 'merged' };
}
