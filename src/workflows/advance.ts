import type { SchedulerInput } from '../schedule/input.ts';
import type { Task } from '../state/task.ts';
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
