// What the report shows of each base's batch.

import { branchTips, type Repository } from '../git/repository.ts';
import { batchKey } from '../rules/trial-keys.ts';
import { idsOf, keptMembers, type LeftOut, tasksIn, type Version } from '../state/batch.ts';
import { InputError } from '../state/errors.ts';
import { isFinished } from '../state/task.ts';
import { baseTip, refOf } from '../workspace/ancestry.ts';
import type { Reader } from '../workspace/context.ts';
import { type Resolved, resolvedIn } from './resolved.ts';
import type { TaskSummary } from './summary.ts';
import { explainLeftOut } from './words.ts';

export interface LeftOutReport {
  taskId: string;
  with: string[];
  why: string;
}

export interface BatchReport {
  base: string;
  branch: string | null;
  commit: string | null;
  state: 'building' | 'passed' | 'failed' | 'stale';
  tasks: string[];
  leftOut: LeftOutReport[];
  resolved: Resolved[];
  flaky: boolean;
  error: string | null;
}

export const showLeftOut = (leftOut: LeftOut, base: string, hasLanded = false): LeftOutReport => ({
  taskId: leftOut.taskId,
  with: idsOf(leftOut.with),
  why: explainLeftOut(leftOut, { taskId: leftOut.taskId, base }, hasLanded),
});

/** Those that were tested, and still hold work that is not merged. */
export async function batchReports(
  reader: Reader,
  repository: Repository | undefined,
  summaries: readonly TaskSummary[],
): Promise<BatchReport[]> {
  const { store } = reader;
  const batches = store.batches().filter(({ batchRound }) => batchRound.gates);
  if (!repository || batches.length === 0) return [];
  const tips = await branchTips(repository.git);
  const categories = new Map(summaries.map(({ task, category }) => [task.taskId, category]));
  const isOver = ({ taskId, head }: Version): boolean => {
    const [task, category] = [store.get(taskId), categories.get(taskId)];
    return category
      ? category.group === 'done' || task?.onCodeHost?.number !== undefined
      : !task?.branch || task.merged?.head === head;
  };
  const hasChanged = (version: Version): boolean => {
    const task = store.get(version.taskId);
    return !task || !isFinished(task) || tips.get(refOf(task)) !== version.head || isOver(version);
  };

  const reports: BatchReport[] = [];
  for (const batch of batches) {
    const { base, batchRound: round, status } = batch;
    const kept = tasksIn(keptMembers(round));
    const hasBaseMoved = (await baseTip(repository.git, base)) !== batch.baseCommit;
    if (status !== 'running' && kept.every(isOver) && (kept.length > 0 || hasBaseMoved)) continue;
    const isStale = hasBaseMoved || tasksIn(round.members).some(hasChanged) || round.gates !== gatesNow(reader, base);
    const own = round.leftOut.map((each) => showLeftOut(each, base));
    // An earlier round may have found these.
    const others = summaries.flatMap(({ task, category }) =>
      category?.reason === 'left-out' && task.base === base && !idsOf(tasksIn(round.members)).includes(task.taskId)
        ? {
            taskId: task.taskId,
            with: category.leftOut.taskId === task.taskId ? idsOf(category.leftOut.with) : [category.leftOut.taskId],
            why: explainLeftOut(category.leftOut, task, category.othersHaveLanded),
          }
        : [],
    );
    reports.push({
      base,
      branch: batch.branch ?? null,
      commit: (round.commits && batch.head) ?? null,
      state: isStale ? 'stale' : STATES[status],
      tasks: idsOf(kept),
      leftOut: [...own, ...others],
      resolved: resolvedIn(store, batch),
      flaky: round.flaky ?? false,
      error: batch.error ?? null,
    });
  }
  return reports;
}

const STATES = {
  pending: 'building',
  running: 'building',
  complete: 'passed',
  failed: 'failed',
  cancelled: 'stale',
} as const;

/** Nothing when the base has no verify, or its settings cannot be read. */
export function gatesNow({ dir, configuration }: Reader, base: string | undefined): string | undefined {
  try {
    return batchKey(dir, configuration.gates(base, undefined), configuration.settings);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
