// The scheduler's order, played forward for a person to read.

import { isListed } from '../state/kinds.ts';
import type { Task } from '../state/task.ts';
import { type Decision, limitFor, type Wait } from './decide.ts';
import type { SchedulerInput } from './input.ts';
import { earliestStart } from './limits.ts';
import { inTurn } from './order.ts';
import { unfinishedParents } from './parents.ts';

/**
 * The pending tasks as they would start if they ran one at a time: in turn, but each after its parents and its time.
 * One that waits for a person has no place, and nor have those that follow it.
 */
export function startOrder(input: SchedulerInput, { waits }: Decision): Task[] {
  const pending = inTurn(input)
    .filter(({ status }) => status === 'pending')
    .map((task) => ({ task, time: timeOf(task, waits.get(task.taskId), input) }))
    .filter(({ time }) => time < Infinity)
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

/** When it could start, if it had a slot and its parents were complete. Infinity when that takes a person's decision. */
function timeOf(task: Task, wait: Wait | undefined, input: SchedulerInput): number {
  if (wait && ['hold', 'question', 'invalid', 'paused'].includes(wait.type)) return Infinity;
  if (wait?.type === 'providers')
    return Math.min(
      ...wait.obstacles.map(({ type, until = Infinity }) => (type === 'busy' || type === 'away' ? input.now : until)),
    );
  const limit = limitFor(task, input);
  if (!limit) return earliestStart(task, input.now);
  // Those that wait for another `run` keep their order for it.
  return (limit.type !== 'until' && limit.time) || Number.MAX_VALUE;
}

/** A goal's task also waits for the merge of each parent, a step that may not exist yet. */
const isToCome = (id: string, { after = [] }: Task, { find }: SchedulerInput): boolean =>
  !after.includes(id) && [find(id)].every((merge) => typeof merge !== 'object' || merge.status === 'complete');
