import { quote } from '../briefing/briefing.ts';
import type { Attempt } from '../state/attempt.ts';
import { hasFailed } from '../state/attempt.ts';
import { onlyVerifies } from '../state/kinds.ts';
import { explainStopped } from '../state/messages.ts';
import type { Task } from '../state/task.ts';
import type { Consequence, Gate } from './gate.ts';
import { SWITCHED_OFF } from './gate.ts';
import { failureOnBase, isInDoubt, ownTrial } from './trials.ts';

export const verify: Gate = {
  isDue: (_task, { gates }) => Boolean(gates.verify),

  command(task, { gates: { verify: command }, trials }) {
    if (onlyVerifies(task)) {
      const alone = task.attempts.some(isInDoubt) || undefined;
      return {
        command: command || SWITCHED_OFF,
        trial: { of: task.head === task.baseCommit ? 'base' : 'work', alone },
      };
    }
    if (!command || !trials) return { command: command || SWITCHED_OFF };
    return { command, trial: ownTrial(task, command, trials.userCommit).next ?? { of: 'work' } };
  },

  consequence(task, attempt, { trials, repairs }) {
    if (attempt.outcome === 'lost') return { type: 'retry' };
    if (onlyVerifies(task)) return afterLoneTrial(attempt);
    const found = attempt.trial ? ownTrial(task, attempt.command ?? '', trials?.userCommit) : undefined;
    if (found?.next || (attempt.onBase && !found)) return { type: 'again' };
    const { own = attempt, startFails = false } = found ?? {};
    if (!hasFailed(own)) return { type: 'pass' };
    if (own.trial?.failedIn === 'checkout') return { type: 'fail', why: `verify could not be run: ${own.reason}` };
    // It may pass only when all of the goal is done, and the goal's last step sees to that.
    if (task.partOf && startFails) return { type: 'pass' };
    // The fault may lie outside the conflict, or in a flaky suite. The batch's own trials tell which.
    if (task.batchConflict && (task.repairs ?? 0) >= repairs) return { type: 'pass' };
    return {
      type: 'repair',
      why: `verify fails${startFails ? ', as it does on the base commit' : ''}: ${whyItFailed(own)}`,
    };
  },

  expectation: ({ gates, trials }) =>
    gates.verify &&
    `When you finish, this command must pass${trials ? ', in a clean checkout of your work that has none of the files that git ignores but those that setup makes' : ''}:\n\n${quote(gates.verify)}`,

  objection: (task: Task, attempt, output) => [
    `The work does not pass its verify command (${whyItFailed(attempt)}). Make it pass, without weakening or deleting tests. The end of its output:`,
    quote(output),
    attempt.trial &&
      'It ran in a clean checkout of your work, so it cannot use a file that git ignores, or a package that the manifest does not list.',
    failureOnBase(task) &&
      'The same command also fails on the base commit, without this work, so some failures may not be yours. If so, say which.',
  ],
};

export const whyItFailed = ({ reason = '', trial, stopped }: Attempt): string =>
  `${trial?.failedIn === 'setup' ? 'setup failed first: ' : ''}${reason}${stopped ? `. Note that ${explainStopped(stopped)}` : ''}`;

function afterLoneTrial(attempt: Attempt): Consequence {
  if (isInDoubt(attempt)) return { type: 'again' };
  return hasFailed(attempt) ? { type: 'fail', why: whyItFailed(attempt) } : { type: 'pass' };
}
