// What to do about each task that `merge --ready` did not land.

import { currentBase } from '../git/repository.ts';
import { idsOf } from '../state/batch.ts';
import type { Directory } from '../state/directory.ts';
import type { Batch } from '../state/task.ts';
import { family } from '../workspace/ancestry.ts';
import { type LeftOutReport, showLeftOut } from './batch.ts';
import { morning } from './morning.ts';
import type { TaskSummary } from './summary.ts';
import { explainCategory } from './words.ts';

export interface Asked {
  named: readonly string[];
  except: readonly string[];
  accepted?: boolean;
}

export async function leftOutOfMerge(
  dir: Directory,
  batch: Batch | undefined,
  landed: readonly string[],
  { except, accepted }: Asked,
): Promise<LeftOutReport[]> {
  const found = (batch?.batchRound.leftOut ?? []).map((each) =>
    showLeftOut(each, batch?.base ?? '', landed.length > 0),
  );
  const told = new Set([...landed, ...idsOf(found)]);
  const { reader, repository, summaries } = await morning(dir, { wanted: ({ taskId }) => !told.has(taskId) });
  const { store } = reader;
  const waiting = summaries.filter(({ category }) => category?.group === 'ready' || category?.group === 'attention');
  const current = repository && waiting.length > 0 ? await currentBase(repository) : undefined;

  function whyNotTaken({ task, accepted: isAccepted }: TaskSummary): string {
    const [id, later] = [task.taskId, 'it is still ready, for the next `agents merge --ready`'];
    if (task.base !== current)
      return `it is for ${task.base}; merge it there, or here with \`agents merge --ready ${id}\``;
    if (except.includes(id)) return `you left it out; ${later}`;
    const parent = idsOf(family(store, [task])).find((each) => except.includes(each));
    if (parent) return `it follows ${parent}, which you left out`;
    if (accepted)
      return `${isAccepted ? 'it follows a task that you have not accepted' : 'you have not accepted it'}; ${later}`;
    return `it became ready while the others were tested; ${later}`;
  }
  return [
    ...found,
    ...waiting.map((summary) => ({
      taskId: summary.task.taskId,
      with: summary.category?.reason === 'left-out' ? idsOf(summary.category.leftOut.with) : [],
      why: summary.category?.group === 'ready' ? whyNotTaken(summary) : (explainCategory(summary) ?? 'it needs you'),
    })),
  ];
}
