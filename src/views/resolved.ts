// The conflicts that were settled on a batch.

import { accountIn } from '../briefing/account.ts';
import { lastOf } from '../gates/gate.ts';
import { idsOf } from '../state/batch.ts';
import { authors, type Batch } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { oneLine, someOf } from '../text/plain.ts';

export interface Resolved {
  taskId: string;
  with: string[];
  files: string[];
  /** The providers that did it, and `install`. Empty for a changelog, which takes neither. */
  by: string[];
  reviewer: string | null;
  summary: string | null;
  /** The id for `diff` and `logs`. */
  step: string | null;
}

export function resolvedIn(store: TaskStore, { batchRound }: Batch): Resolved[] {
  return (batchRound.commits ?? []).flatMap(({ taskId, resolution, joined }) => {
    const step = resolution === undefined ? undefined : store.load(resolution);
    const none = { taskId, with: [], by: [], reviewer: null, summary: null, step: null };
    const changelogs: Resolved[] = joined ? [{ ...none, files: joined }] : [];
    if (!step?.batchConflict) return changelogs;
    const { files, locks, with: rivals } = step.batchConflict;
    return [
      ...changelogs,
      {
        taskId,
        with: idsOf(rivals),
        files: [...files, ...locks],
        by: [...authors(step), ...(locks.length > 0 ? ['install'] : [])],
        reviewer: lastOf('review', step.attempts)?.provider ?? null,
        summary: accountIn(step).summaries.at(-1) ?? null,
        step: step.taskId,
      },
    ];
  });
}

/** One line for each resolution, and one for all of the changelogs. */
export function explainResolved(resolved: readonly Resolved[]): string[] {
  const joined = resolved.filter(({ step }) => !step);
  const changelogs = someOf([...new Set(joined.flatMap(({ files }) => files))], 3);
  return [
    ...resolved.flatMap(({ taskId, with: others, files, by, reviewer, summary, step }) =>
      step
        ? `The conflict of ${taskId} with ${someOf(others, 3)} in ${someOf(files, 5)} was resolved by ${by.join(' and ')}${reviewer ? `, and approved by ${reviewer}` : ''}${summary ? `: "${oneLine(summary, 201)}"` : '.'} To see the change: agents diff ${step}`
        : [],
    ),
    ...(joined.length > 0 ? [`Several tasks add to the same place in ${changelogs}, and every entry is kept.`] : []),
  ];
}
