// The scheduler's order, played forward for a person to read.

import { isListed } from '../state/kinds.ts';
import type { Task } from '../state/task.ts';
import { type Decision, limitFor, type Wait } from './decide.ts';
import type { SchedulerInput } from './input.ts';
import { earliestStart } from './limits.ts';
import { inTurn } from './order.ts';
import { unfinishedParents } from './parents.ts';

const NEEDS_A_PERSON: (Wait['type'] | undefined)[] = ['hold', 'question', 'invalid', 'paused'];

/**
 * The pending tasks as they would start if they ran one at a time: in turn, but each after its parents and its time.
 * One that waits for a person has no place, and nor have those that follow it.
 */
export function startOrder(input: SchedulerInput, { waits }: Decision): Task[] {
  const timeOf = (task: Task): number => {
    const limit = limitFor(task, input);
    if (!limit) return earliestStart(task, input.now);
    return (limit.type !== 'until' && limit.time) || Number.MAX_VALUE;
  };
  const pending = inTurn(input)
    .filter((task) => task.status === 'pending' && !NEEDS_A_PERSON.includes(waits.get(task.taskId)?.type))
    .map((task) => ({ task, time: timeOf(task) }))
    .sort((a, b) => a.time - b.time)
    .map(({ task }) => task);
  const order: Task[] = [];
  const ahead = new Set(input.tasks.flatMap(({ status, taskId }) => (status === 'running' ? taskId : [])));
  /** The places of those that have been passed over, by the parent that they wait for. */
  const passedOver = new Map<string, number[]>();
  for (const next of pending.keys()) {
    for (const free = [next]; free.length > 0; free.sort((a, b) => b - a)) {
      const place = free.pop() ?? next;
      const task = pending[place] as Task;
      const parent = unfinishedParents(task, input.find).find((id) => !ahead.has(id) && !isToCome(id, task, input));
      if (parent !== undefined) passedOver.set(parent, [...(passedOver.get(parent) ?? []), place]);
      else {
        order.push(task);
        ahead.add(task.taskId);
        free.push(...(passedOver.get(task.taskId) ?? []));
      }
    }
  }
  return order.filter(isListed);
}

/** A goal's task also waits for the merge of each parent, a step that may not exist yet. */
const isToCome = (id: string, { after = [] }: Task, { find }: SchedulerInput): boolean =>
  !after.includes(id) && [find(id)].every((merge) => typeof merge !== 'object' || merge.status === 'complete');
