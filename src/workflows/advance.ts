import type { Decision } from '../schedule/decide.ts';
import type { SchedulerInput } from '../schedule/input.ts';
import { couldStart } from '../schedule/outlook.ts';
import { flakyTrials } from '../state/attempt.ts';
import { type Batch, isBatch, type Task } from '../state/task.ts';
import { advanceBatch, type BatchMove, type BatchOutlook } from './batch.ts';
import { advanceGoal } from './goal.ts';
import type { Move } from './move.ts';
import { advancePipeline } from './pipeline.ts';

/** What each running workflow does next. Those that only wait for their steps are left out. */
export function advance(input: SchedulerInput): { task: Task; move: Move }[] {
  return input.tasks.flatMap((task) => {
    if (task.kind !== 'goal' && task.kind !== 'pipeline') return [];
    const steps = task.status === 'running' && !input.launching.has(task.taskId) && input.stepsOf(task.taskId);
    if (!steps || steps === 'unreadable') return [];
    const rules = input.rules(task);
    const move =
      task.kind === 'goal'
        ? advanceGoal(task, steps, typeof rules === 'object' ? input.firstCheck(task, rules) : undefined)
        : advancePipeline(task, steps);
    return move ? [{ task, move }] : [];
  });
}

/** The same for each batch that is being built, whose moves take git. */
export function advanceBatches(input: SchedulerInput, { waits }: Decision): { task: Batch; move: BatchMove }[] {
  const outlook: BatchOutlook = {
    couldStart: ({ taskId }) => couldStart(waits.get(taskId)),
    wasFlaky: (id) =>
      [input.find(id)].some((task) => typeof task === 'object' && flakyTrials(task.attempts).length > 0),
  };
  return input.tasks.filter(isBatch).flatMap((task) => {
    const steps = task.status === 'running' && input.stepsOf(task.taskId);
    const move = steps && steps !== 'unreadable' && advanceBatch(task, steps, outlook);
    return move ? [{ task, move }] : [];
  });
}
