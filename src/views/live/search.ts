import { isListed } from '../../state/kinds.ts';
import type { Status, Task } from '../../state/task.ts';
import type { ViewContext } from '../summary.ts';
import type { TaskRows } from './task-row.ts';
import { newestFirst, pageOf } from './task-row.ts';

export interface Search {
  q?: string;
  status?: Status;
  offset?: number;
  limit?: number;
}

const SEARCHED = 20_000;
const texts = new WeakMap<Task, string>();

function textOf(task: Task): string {
  const text =
    texts.get(task) ??
    [task.taskId, task.title, task.agent, task.kind, task.prompt, task.result, task.error]
      .concat(task.attempts.flatMap(({ provider, outcome }) => [provider, outcome]))
      .map((part) => part?.slice(0, SEARCHED))
      .join('\n')
      .toLowerCase();
  texts.set(task, text);
  return text;
}

/** The tasks that hold every word of `q`, the last to change first. */
export function search(context: ViewContext, { q = '', status, offset = 0, limit = 50 }: Search): TaskRows {
  const words = q.toLowerCase().match(/\S+/g) ?? [];
  const found = [...context.store.unsorted()].filter(
    (task) =>
      isListed(task) && (!status || task.status === status) && words.every((word) => textOf(task).includes(word)),
  );
  return pageOf(context, newestFirst(found), offset, limit);
}
