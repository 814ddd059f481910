import { holder } from '../state/messages.ts';
import { isForeground, isWorkflow, openAttempt, type Task } from '../state/task.ts';
import { waitsRegardless, writesHere } from './decide.ts';
import { explainWait } from './explain.ts';
import type { SchedulerInput } from './input.ts';
import { type NextStep, nextStep } from './steps.ts';

/** The step that must run for a claim on this task, which is its setup or its work. Text says why it cannot be claimed. */
export function claimable(task: Task, input: SchedulerInput): NextStep | string {
  const attempt = openAttempt(task);
  if (attempt) return `${holder(attempt)} holds it`;
  if (isWorkflow(task)) return `it is a ${task.kind}, whose steps do the work`;
  if (task.status !== 'pending') return `it is ${task.status}${task.error ? ` (${task.error})` : ''}`;
  if (isForeground(task) || task.guest) return 'it belongs to the program that queued it';
  const wait = waitsRegardless(task, { ...input, until: undefined });
  if (wait) return explainWait(task, wait, input);
  const rules = input.rules(task);
  if (typeof rules === 'string') return rules;
  const isBusy = (other: Task): boolean =>
    other.taskId !== task.taskId && (other.status === 'running' || input.launching.has(other.taskId));
  const writer = writesHere(task, input) && input.tasks.find((other) => isBusy(other) && writesHere(other, input));
  if (writer) return explainWait(task, { type: 'writer', id: writer.taskId }, input);
  return task.step === 'verify' || task.step === 'review'
    ? `its work is done, and awaits ${task.step}`
    : nextStep(task, rules);
}
