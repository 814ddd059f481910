// A goal's steps: its plan; the plan's tasks; a merge of each into the goal's branch, one at a time; a last verify.
import { mergeIdOf } from '../schedule/parents.ts';
import { isPlanned } from '../state/kinds.ts';
import type { Step } from '../state/steps.ts';
import type { Goal, TaskChange } from '../state/task.ts';
import {
  authors,
  DEFAULT_AGENT,
  isFinished,
  isMerge,
  PLANNER,
  REVIEWER,
  type Skill,
  type Task,
  title,
} from '../state/task.ts';
import { oneLine } from '../text/plain.ts';
import { type Move, newStep, whatFailed } from './move.ts';
import { type Plan, readPlan } from './plan.ts';

const AGENTS: Record<Skill, string> = {
  code: DEFAULT_AGENT,
  test: 'tdd-agent',
  docs: 'docs-agent',
  review: REVIEWER,
  research: PLANNER,
  plan: PLANNER,
};

export function advanceGoal(goal: Goal, steps: readonly Task[], check: Step | undefined): Move | undefined {
  if (!goal.planned)
    return plan(
      goal,
      steps.find(({ role }) => role === 'plan'),
    );
  const has = (step: Task): boolean => steps.some(({ taskId }) => taskId === step.taskId);
  const revision = (goal.revisions ?? [])
    .map((feedback, index) => revisionStep(goal, feedback, index + 1))
    .find((step) => !has(step));
  if (revision) return { create: [revision] };

  const merges = steps.filter(isMerge);
  const unlanded = merges.find(({ taskId, status }) => status === 'complete' && !goal.landed?.includes(taskId));
  if (unlanded) return { land: unlanded, fields: { landed: [...(goal.landed ?? []), unlanded.taskId] } };
  const tasks = steps.filter((step) => isPlanned(step) && !step.discarded);
  if (merges.every(isFinished)) {
    const next = tasks
      .filter(({ status, branch }) => status === 'complete' && branch)
      .map((task) => mergeStep(goal, task, check))
      .find((step) => !has(step));
    if (next) return { create: [next] };
  }

  if (!steps.every(isFinished)) return undefined;
  if (tasks.length === 0) return { end: { status: 'failed', error: 'none of its tasks is left' } };
  // An earlier merge or verify that failed has been overtaken.
  const current = new Set([...tasks.map(mergeIdOf), lastVerify(goal, merges).taskId]);
  const failure = whatFailed([...tasks, ...merges.filter(({ taskId }) => current.has(taskId))]);
  const isDone = (task: Task): boolean =>
    task.status === 'complete' && (!task.branch || Boolean(goal.landed?.includes(mergeIdOf(task))));
  const done = `${tasks.filter(isDone).length}/${tasks.length} tasks done`;
  const advice = tasks.every(isDone) ? '' : '. Retry that, or discard the task to go on without it';
  if (failure) return { end: { status: 'failed', error: `${done}; ${failure}${advice}` } };
  if ((check || goal.conflicts) && goal.branch && !has(lastVerify(goal, merges)))
    return { create: [lastVerify(goal, merges, check)] };
  const result = tasks
    .map(
      (task) =>
        `- ${title(task, 80)}: ${oneLine(task.result ?? '', 600)}${!goal.branch && authors(task).length > 0 ? ` (its files are in workspace/${task.taskId})` : ''}`,
    )
    .join('\n');
  return { fields: { summary: done, result }, end: { status: 'complete' } };
}

function plan(goal: Goal, step: Task | undefined): Move | undefined {
  if (!step)
    return {
      create: [
        newStep(goal, 'plan', { role: 'plan', agent: PLANNER, title: `plan: ${title(goal, 80)}`, prompt: goal.prompt }),
      ],
    };
  if (!isFinished(step)) return undefined;
  const tasks = whatFailed([step]) ?? readPlan(step.result ?? '');
  if (typeof tasks === 'string') return { end: { status: 'failed', error: `no plan: ${tasks}` } };
  // From here on the files are the plan, and the user may edit or delete them.
  return { create: plannedSteps(goal, tasks), fields: { planned: true } };
}

const gatesOf = ({ verify, review }: Task): TaskChange => ({ verify, review });

function plannedSteps(goal: Goal, tasks: Plan): Task[] {
  const slug = (id: string): string =>
    id
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-')
      .slice(0, 30) ?? 'task';
  const names = new Map(tasks.map(({ id }, index) => [id, `${index + 1}-${slug(id)}`]));
  return tasks.map(({ id, title: heading, prompt, skill, after }) =>
    newStep(goal, names.get(id) ?? '', {
      agent: AGENTS[skill],
      title: oneLine(heading ?? '') || undefined,
      prompt,
      skill,
      after: after?.length ? [...new Set(after)].map((each) => `${goal.taskId}.${names.get(each)}`) : undefined,
      hold: goal.draft,
      ...gatesOf(goal),
    }),
  );
}

function revisionStep(goal: Goal, feedback: string, number: number): Task {
  return newStep(goal, `revise${number}`, {
    role: 'revise',
    agent: DEFAULT_AGENT,
    prompt: feedback,
    skill: 'code',
    conflicts: goal.conflicts,
    ...gatesOf(goal),
  });
}

/** These begin at the first check, so an agent is called only for a conflict or a failure. */
const checking = (goal: Goal, step: Step = 'verify') =>
  ({ agent: DEFAULT_AGENT, skill: 'code', step, ...gatesOf(goal) }) as const;

function mergeStep(goal: Goal, task: Task, check?: Step): Task {
  const name = `"${title(task, 60)}"`;
  return newStep(goal, '', {
    ...checking(goal, check),
    taskId: mergeIdOf(task),
    role: 'merge',
    title: `merge ${title(task, 60)}`,
    summary: `merged ${name}`,
    prompt: `The task ${name} has just been merged with the rest of the goal's work. Make the two fit together, and keep what each was meant to do.`,
    after: [task.taskId],
  });
}

/** Named for the merges before it, so that more work is verified again. */
function lastVerify(goal: Goal, merges: readonly Task[], check?: Step): Task {
  return newStep(goal, `verify${merges.filter(({ role }) => role === 'merge').length}`, {
    ...checking(goal, check),
    role: 'verify',
    ...(goal.conflicts && { conflicts: goal.conflicts, step: undefined }),
    title: 'verify the whole branch',
    summary: 'the whole branch passes verify',
    prompt: "All of the goal's tasks have been merged. Make the whole of it pass its verify command.",
  });
}
