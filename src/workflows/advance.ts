import type { World } from '../schedule/world.ts';
import { isWorkflow, type Task } from '../state/task.ts';
import { advanceGoal } from './goal.ts';
import type { Move } from './move.ts';
import { advancePipeline } from './pipeline.ts';

/** What each running workflow does next. Those that only wait for their steps are left out. */
export function advance(world: World): { task: Task; move: Move }[] {
  return world.tasks.filter(isWorkflow).flatMap((task) => {
    const steps = task.status === 'running' && !world.launching.has(task.taskId) && world.stepsOf(task.taskId);
    if (!steps || steps === 'unreadable') return [];
    const rules = world.rules(task);
    const move =
      task.kind === 'goal'
        ? advanceGoal(task, steps, typeof rules === 'object' && rules.verify !== undefined)
        : advancePipeline(task, steps);
    return move ? [{ task, move }] : [];
  });
}
