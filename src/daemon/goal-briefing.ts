// What the steps of a goal or a pipeline are told, beyond what any task is.
import { isPlanned, type Task, title } from '../state/task.ts';
import { oneLine } from '../text/plain.ts';
import { PLAN_FORMAT } from '../workflows/plan.ts';
import type { Reader } from './context.ts';

export const VERDICT_FORMAT =
  'The last line of your answer must be exactly "VERDICT: APPROVED" or "VERDICT: REJECTED", without the quotes.';

export function goalState({ store }: Reader, task: Task): string[] {
  const goal = store.get(task.partOf ?? '');
  if (goal?.kind !== 'goal' || task.role === 'plan') return [];
  const plan = store
    .stepsOf(goal.taskId)
    .filter(isPlanned)
    .map((step) => {
      const state = step.taskId === task.taskId ? 'yours' : step.status;
      return `- [${state}] ${title(step, 120)}${step.status === 'complete' && step.result ? `: ${oneLine(step.result, 300)}` : ''}`;
    });
  return [
    goal.prompt,
    'Other agents do the other parts, so keep to your own. The notes are shared by all of you. The plan:',
    plan.join('\n'),
  ];
}

export function answerFormat({ role, attempts }: Task): string[] {
  if (role === 'verdict')
    return [
      `Give your reasoning. If you reject the work, follow that with the heading "Required fixes" and a numbered list. ${VERDICT_FORMAT}`,
    ];
  if (role !== 'plan') return [];
  const invalid = attempts.findLast(({ invalidPlan }) => invalidPlan);
  return [
    PLAN_FORMAT,
    ...(invalid ? [`The last answer could not be used, since ${invalid.reason} Give the whole plan again.`] : []),
  ];
}
