// What `merge --ready` has come to: what landed, and what to do about each task that did not.

import { currentBase } from '../git/repository.ts';
import { idsOf, type LeftOut } from '../state/batch.ts';
import type { Directory } from '../state/directory.ts';
import type { Reply } from '../state/requests.ts';
import { isBatch, type Task } from '../state/task.ts';
import { family } from '../workspace/ancestry.ts';
import { type LeftOutReport, type Resolved, resolvedIn, showLeftOut } from './batch.ts';
import { morning } from './morning.ts';
import type { TaskSummary } from './summary.ts';
import { explainCategory } from './words.ts';

export interface Landed {
  tasks: Task[];
  /** Whether the tree that landed has passed verify. */
  tested: boolean;
  flaky: boolean;
  resolved: Resolved[];
  leftOut: LeftOutReport[];
  /** Whether a task that was named or accepted, or every task that was tried, is among those. */
  fellShort: boolean;
  remarks: string[];
}

interface Asked {
  named: readonly string[];
  except: readonly string[];
  accepted?: boolean;
}

export async function landed(dir: Directory, reply: Reply, { named, except, accepted }: Asked): Promise<Landed> {
  const { taskIds, remarks } = reply;
  const { reader, repository, summaries } = await morning(dir, { wanted: ({ taskId }) => !taskIds.includes(taskId) });
  const { store } = reader;
  const batch = [store.get(reply.batch ?? '')].find(isBatch);
  const { leftOut: found = [], gates, flaky = false } = batch?.batchRound ?? {};
  const waiting = summaries.filter(({ category }) => category?.group === 'ready' || category?.group === 'attention');
  const current = repository && waiting.length > 0 ? await currentBase(repository) : undefined;

  function whyNotTaken({ task, accepted: isAccepted }: TaskSummary): string {
    const [id, later] = [task.taskId, 'it is still ready, for the next `agents merge --ready`'];
    if (except.includes(id)) return `you left it out; ${later}`;
    const parent = idsOf(family(store, [task])).find((each) => except.includes(each));
    if (parent) return `it follows ${parent}, which you left out`;
    if (task.base !== current)
      return `it is for ${task.base}; merge it there, or here with \`agents merge --ready ${id}\``;
    if (accepted)
      return `${isAccepted ? 'it follows a task that you have not accepted' : 'you have not accepted it'}; ${later}`;
    return `it became ready while the others were tested; ${later}`;
  }
  const own = (leftOut: LeftOut): LeftOutReport => showLeftOut(leftOut, batch?.base ?? '', taskIds.length > 0);
  const others = waiting.filter(({ task }) => !idsOf(found).includes(task.taskId));
  const wasAsked = (id: string): boolean => named.includes(id) || accepted === true;
  return {
    tasks: taskIds.flatMap((id) => store.get(id) ?? []),
    tested: taskIds.length > 0 && gates !== undefined,
    flaky,
    resolved: batch && taskIds.length > 0 ? resolvedIn(store, batch) : [],
    leftOut: [
      ...found.map(own),
      ...others.map((summary) => ({
        taskId: summary.task.taskId,
        with: summary.category?.reason === 'left-out' ? idsOf(summary.category.leftOut.with) : [],
        why: summary.category?.group === 'ready' ? whyNotTaken(summary) : (explainCategory(summary) ?? 'it needs you'),
      })),
    ],
    fellShort: found.length > 0 && (taskIds.length === 0 || idsOf(found).some(wasAsked)),
    remarks,
  };
}
