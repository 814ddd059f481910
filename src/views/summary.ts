// The one account of a task, which status, the report, the console and MCP all show. words.ts puts it into words.

import { lastOf } from '../gates/gate.ts';
import type { DiffSize } from '../git/diff.ts';
import type { Category } from '../readiness/category.ts';
import { whenFinished } from '../readiness/category.ts';
import type { WorkState } from '../readiness/examine.ts';
import type { Warning } from '../readiness/warnings.ts';
import { warningsOf } from '../readiness/warnings.ts';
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
import type { OwnWords } from './own-words.ts';
import { ownWordsOf } from './own-words.ts';
import type { QueueSnapshot } from './snapshot.ts';

export interface TaskSummary {
  task: Task;
  phase: Phase;
  /** Absent for a finished task whose work has not been examined, so that nothing is called ready on a guess. */
  category?: Category;
  wait?: WaitReason;
  warnings: Warning[];
  diff?: DiffSize;
  /** The tip of its branch. */
  tip?: string;
  /** The user has looked at it as it now stands. */
  accepted: boolean;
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
    tip: work?.tip,
    accepted: work?.accepted ?? false,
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
  if (!needsNobody && !snapshot.willMove(task)) return { group: 'attention', reason: 'stuck' };
  const isServed = snapshot.daemon?.open || snapshot.daemon?.serving.includes(task.taskId);
  return needsNobody || isServed ? { group: 'open', reason: 'under-way' } : { group: 'attention', reason: 'needs-run' };
}
