import { isErrand, isWorkflow, openAttempt, type Task } from '../state/task.ts';
import { waitsRegardless, writesHere } from './decide.ts';
import { explainWait } from './explain.ts';
import { type NextStep, nextStep } from './steps.ts';
import { holder } from './story.ts';
import type { World } from './world.ts';

/** The step that must run for a claim on this task, which is its setup or its work. Text says why it cannot be claimed. */
export function claimable(task: Task, world: World): NextStep | string {
  const attempt = openAttempt(task);
  if (attempt) return `${holder(attempt)} holds it`;
  if (isWorkflow(task)) return `it is a ${task.kind}, whose steps do the work`;
  if (task.status !== 'pending') return `it is ${task.status}${task.error ? ` (${task.error})` : ''}`;
  if (isErrand(task) || task.guest) return 'it belongs to the program that queued it';
  const wait = waitsRegardless(task, { ...world, until: undefined });
  if (wait) return explainWait(task, wait, world);
  const rules = world.rules(task);
  if (typeof rules === 'string') return rules;
  const isBusy = (other: Task): boolean =>
    other.taskId !== task.taskId && (other.status === 'running' || world.launching.has(other.taskId));
  const writer = writesHere(task, world) && world.tasks.find((other) => isBusy(other) && writesHere(other, world));
  if (writer) return explainWait(task, { type: 'writer', id: writer.taskId }, world);
  return task.step === 'verify' || task.step === 'review'
    ? `its work is done, and awaits ${task.step}`
    : nextStep(task, rules);
}
