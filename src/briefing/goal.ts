// What the steps of a goal or a pipeline are told, beyond what any task is.

import { isPlanned } from '../state/kinds.ts';
import { SKILLS, type Task, title } from '../state/task.ts';
import { oneLine } from '../text/plain.ts';
import type { Reader } from '../workspace/context.ts';
import { VERDICT_FORMAT } from './verdict.ts';

export const MOST_TASKS = 50;

const PLAN_FORMAT = `Study the project, then split the goal into at most ${MOST_TASKS} tasks, and as few as will do. Each goes to an agent that sees the goal, the plan and its own prompt. It starts from the merged work of the tasks that it comes after, and should leave the project's tests passing. Tasks that do not depend on each other run at the same time, so keep them in different files.

The skills are ${SKILLS.join(', ')}. A code, test or docs task changes files. The others only read, and their answers go to the tasks after them.

Answer with JSON in this form:

\`\`\`json
{"tasks": [{"id": "a-short-name", "title": "a few words", "prompt": "what to do, and what done looks like", "skill": "code", "after": ["ids of earlier tasks"]}]}
\`\`\``;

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
