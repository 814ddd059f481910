import { quote } from '../briefing/briefing.ts';
import type { Attempt } from '../state/attempt.ts';
import { isPreparation } from '../state/steps.ts';
import type { Task } from '../state/task.ts';
import { currentAttempts } from '../state/task.ts';
import type { Gate } from './gate.ts';
import { SWITCHED_OFF } from './gate.ts';

export const verify: Gate = {
  isDue: (_task, { gates }) => Boolean(gates.verify),

  command: (task, { gates }) => ({ command: gates.verify || SWITCHED_OFF, onBase: awaitsBaseCheck(task) }),

  consequence(task, { outcome, onBase }) {
    if (!onBase && outcome === 'ok') return { type: 'pass' };
    if (!onBase && outcome === 'lost') return { type: 'retry' };
    if (awaitsBaseCheck(task)) return { type: 'again' };
    const alsoOnBase = failsOnBase(task.attempts);
    // It may pass only when all of the goal is done, and the goal's last step sees to that.
    if (task.partOf && alsoOnBase) return { type: 'pass' };
    const own = task.attempts.findLast((attempt) => attempt.step === 'verify' && !attempt.onBase);
    return {
      type: 'repair',
      why: `verify fails${alsoOnBase ? ', as it does on the base commit' : ''}: ${own?.reason}`,
    };
  },

  expectation: ({ gates }) => gates.verify && `When you finish, this command must pass:\n\n${quote(gates.verify)}`,

  objection: (task, { reason }, output) => [
    `The work does not pass its verify command (${reason}). Make it pass, without weakening or deleting tests. The end of its output:`,
    quote(output),
    failsOnBase(task.attempts) &&
      'The same command also fails on the base commit, without this work, so some failures may not be yours. If so, say which.',
  ],
};

const hasFailed = (attempt?: Attempt): boolean => attempt?.outcome === 'error' || attempt?.outcome === 'timeout';

/** The first time that verify fails, it is also run on the commit that the task started from. */
function awaitsBaseCheck(task: Task): boolean {
  const attempts = currentAttempts(task);
  const last = attempts.findLast((attempt) => !isPreparation(attempt));
  const isFirstFailure = last?.step === 'verify' && hasFailed(last) && !attempts.some(({ onBase }) => onBase);
  return isFirstFailure && task.branch !== undefined && task.role !== 'verify';
}

/** Whether verify failed on the base too, in which case the task's own work may not be at fault. */
export const failsOnBase = (attempts: readonly Attempt[]): boolean =>
  hasFailed(attempts.findLast(({ onBase }) => onBase));
