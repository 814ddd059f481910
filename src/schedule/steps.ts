import { currentAttempts, type Step, type Task } from '../state/task.ts';
import type { Rules } from './world.ts';

export interface NextStep {
  step: Step;
  /** For setup and verify. */
  command?: string;
  onBase?: boolean;
}

/** A gate that has been switched off since the work ended passes as a command that does nothing. */
export const SWITCHED_OFF = ':';

export function nextStep(task: Task, rules: Rules): NextStep {
  if (rules.setup && !task.prepared && !setupAwaitsResolution(task)) return { step: 'setup', command: rules.setup };
  if (task.step === 'verify')
    return { step: 'verify', command: rules.verify ?? SWITCHED_OFF, onBase: awaitsBaseCheck(task) };
  return { step: task.step === 'review' ? 'review' : 'work' };
}

/** Conflict markers in a manifest break setup, which then runs again once the agent has resolved them. */
function setupAwaitsResolution(task: Task): boolean {
  return (
    task.conflicts !== undefined &&
    currentAttempts(task).some(({ step, outcome }) => step === 'setup' && outcome === 'error')
  );
}

/** The first time that verify fails, it is also run on the commit that the task started from. */
export function awaitsBaseCheck(task: Task): boolean {
  const last = currentAttempts(task).findLast(({ step }) => step !== 'setup');
  const failed = last?.step === 'verify' && (last.outcome === 'error' || last.outcome === 'timeout');
  return (
    failed && task.branch !== undefined && task.role !== 'verify' && !currentAttempts(task).some(({ onBase }) => onBase)
  );
}

/** Whether verify failed on the base too, in which case the task's own work may not be at fault. */
export function failsOnBase(task: Task): boolean {
  const outcome = task.attempts.findLast(({ onBase }) => onBase)?.outcome;
  return outcome === 'error' || outcome === 'timeout';
}
