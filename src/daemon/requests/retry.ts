import { firstCheck } from '../../gates/flow.ts';
import { failureOnBase } from '../../gates/trials.ts';
import { rulesFor } from '../../rules/rules.ts';
import { mergeIdOf } from '../../schedule/parents.ts';
import { hasFailed } from '../../state/attempt.ts';
import { Refusal } from '../../state/errors.ts';
import { isWorkflow } from '../../state/kinds.ts';
import type { Task } from '../../state/task.ts';
import { hasWorkToCheck } from '../../state/task.ts';
import { waiting } from '../../state/transitions.ts';
import { iso } from '../../text/time.ts';
import { liftPause } from '../broken-gates.ts';
import type { Context } from '../context.ts';
import { type Apply, refuseIfBlocked, refuseIfCheckedOut, reviveWhole } from './tasks.ts';

export async function retry(
  context: Context,
  apply: Apply,
  task: Task,
  { gatesOnly = false }: { gatesOnly?: boolean },
): Promise<string[]> {
  const id = task.taskId;
  refuseIfBlocked(context, task);
  await refuseIfCheckedOut(context, task, 'retry');
  const steps = context.store
    .stepsOf(id)
    .filter((step) => !step.discarded && !isOvertaken(context, step))
    .filter(({ status, blockedBy }) => status === 'cancelled' || (status === 'failed' && !blockedBy));
  if (gatesOnly && !(isWorkflow(task) ? steps.length > 0 && steps.every(hasWorkToCheck) : hasWorkToCheck(task)))
    throw new Refusal(`Task ${id} has no finished work for its gates to check. To call its agent: agents retry ${id}`);

  const again = (current: Task): Task => {
    // It would fail in the same way on the commit that it started from, which the user may since have mended.
    const last = current.attempts.at(-1);
    const update =
      !current.partOf && current.branch && (failureOnBase(current) || (last?.trusted && hasFailed(last)))
        ? true
        : current.update;
    const pending = { ...waiting(current), retriedAt: iso(Date.now()), update };
    const rules = gatesOnly && !isWorkflow(current) && rulesFor(current, context.configuration, context.store);
    if (!rules) return pending;
    return {
      ...pending,
      gatesOnly,
      step: (typeof rules === 'object' && firstCheck({ ...current, sides: undefined }, rules)) || 'verify',
    };
  };
  for (const step of steps) context.update(step.taskId, again);
  reviveWhole(context, task);
  liftPause(context, task);
  apply(id, again);
  return [];
}

/** The merge of a task that has been revised since. */
function isOvertaken({ store }: Context, { taskId, role, after = [] }: Task): boolean {
  const task = role === 'merge' && store.get(after[0] ?? '');
  return Boolean(task && mergeIdOf(task) !== taskId);
}
