import type { Rules } from '../rules/rules.ts';
import { type Attempt, currentAttempts, type Step, type Task } from '../state/task.ts';

export interface NextStep {
  step: Step;
  /** For setup and verify. */
  command?: string;
  onBase?: boolean;
}

/** A gate that has been switched off since the work ended passes as a command that does nothing. */
const SWITCHED_OFF = ':';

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

/** A goal has no attempts of its own, so those of its steps speak for it. */
export function attemptsOf(task: Task, steps: readonly Task[]): Attempt[] {
  if (steps.length === 0) return task.attempts;
  return steps.flatMap(({ attempts }) => attempts).sort((a, b) => a.startedAt.localeCompare(b.startedAt));
}

/** The verify and the review that count. A gate speaks only for the work that came before it. */
export function lastGates(attempts: readonly Attempt[]): { check?: Attempt; review?: Attempt } {
  const gates = attempts.slice(attempts.findLastIndex(({ step }) => step === 'work') + 1);
  const isCheck = ({ step, onBase, outcome, command }: Attempt): boolean =>
    step === 'verify' &&
    !onBase &&
    command !== SWITCHED_OFF &&
    outcome !== undefined &&
    outcome !== 'cancelled' &&
    outcome !== 'lost';
  return { check: gates.findLast(isCheck), review: gates.findLast(({ verdict }) => verdict) };
}
