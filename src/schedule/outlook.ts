import { isOfBatch, isWorkflow } from '../state/kinds.ts';
import { isFinished, type Task } from '../state/task.ts';
import { type Decision, deadlineFor, type Wait } from './decide.ts';
import type { SchedulerInput } from './input.ts';

/**
 * The tasks that will get further without a person acting. When none of its tasks is here, a waiting command ends.
 * `advancing` is the goals and pipelines that have a move to make. With `anyNight`, a wait for the next opening of the
 * hours counts as one that ends by itself, though no command waits that out.
 */
export function moving(
  input: SchedulerInput,
  decision: Decision,
  advancing: readonly { task: Task }[] = [],
  { anyNight = false } = {},
): Set<string> {
  const limits = anyNight ? { ...input, hours: undefined } : input;
  const ends = (id: string, wait: Wait): boolean =>
    wait.type === 'hours' || wait.type === 'budget'
      ? anyNight && wait.time !== undefined
      : endsByItself(wait, deadlineFor(id, limits));
  const ids = new Set(
    [...decision.revived, ...[...decision.blocked, ...decision.refused, ...advancing].map(({ task }) => task)].map(
      ({ taskId }) => taskId,
    ),
  );
  const children = new Map<string, string[]>();
  for (const task of input.tasks) {
    if (isFinished(task) || (isWorkflow(task) && task.status === 'running')) continue;
    const id = task.taskId;
    const wait = decision.waits.get(id);
    // A batch does not wait for a provider, and so nobody waits for its steps.
    if (isOfBatch(task) && !couldStart(wait)) continue;
    if (!wait || ((!input.serving || input.serving.has(id)) && ends(id, wait))) ids.add(id);
    for (const parent of wait?.type === 'parents' ? wait.ids : []) {
      const siblings = children.get(parent) ?? [];
      children.set(parent, siblings);
      siblings.push(id);
    }
  }
  // A parent that is moving may yet complete, or fail the task.
  for (const id of ids) {
    const task = input.find(id);
    for (const other of [
      ...(children.get(id) ?? []),
      ...((typeof task === 'object' && task.partOf && [task.partOf]) || []),
    ])
      ids.add(other);
  }
  return ids;
}

function endsByItself(wait: Wait, deadline: number): boolean {
  if (wait.type === 'providers')
    return wait.obstacles.some(
      ({ type, until }) => type === 'busy' || type === 'away' || (until ?? Infinity) < deadline,
    );
  if (wait.type === 'paused') return wait.isBeingTried;
  return ['slot', 'at', 'writer', 'trial', 'one-at-a-time'].includes(wait.type);
}

/** Whether a task with this wait is at work, or waits only for other work to make room. */
export function couldStart(wait: Wait | undefined): boolean {
  if (wait?.type === 'providers') return wait.obstacles.some(({ type }) => type === 'busy');
  return !wait || ['slot', 'writer', 'trial', 'one-at-a-time', 'closed'].includes(wait.type);
}

/** The tasks that a question or a pause holds up, with all that follow them. */
export function waitingForPerson({ waits }: Decision): Set<string> {
  const ids = new Set([...waits].flatMap(([id, { type }]) => (type === 'question' || type === 'paused' ? id : [])));
  for (let size = 0; size !== ids.size; ) {
    size = ids.size;
    for (const [id, wait] of waits)
      if (wait.type === 'parents' && wait.ids.some((parent) => ids.has(parent))) ids.add(id);
  }
  return ids;
}
