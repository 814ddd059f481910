import { quote } from '../briefing/briefing.ts';
import { hasFailed } from '../state/attempt.ts';
import type { Gate } from './gate.ts';
import { SWITCHED_OFF } from './gate.ts';
import { ownTrial } from './trials.ts';

/** Brings the lock files up to date, which an agent with no network cannot do. Its runner commits them. */
export const install: Gate = {
  isDue: ({ inspection, batchConflict }, { gates, trials }) =>
    Boolean(gates.install && trials && (inspection?.manifests || batchConflict?.locks.length)),

  command: (task, { gates: { install: command }, trials }) =>
    command && trials
      ? { command, trial: ownTrial(task, command, trials.userCommit).next ?? { of: 'work' } }
      : { command: SWITCHED_OFF },

  consequence(task, attempt, { trials }) {
    if (attempt.outcome === 'lost') return { type: 'retry' };
    if (!attempt.trial) return { type: 'pass' };
    const found = ownTrial(task, attempt.command ?? '', trials?.userCommit);
    if (found.next) return { type: 'again' };
    const { own, startFails } = found;
    // Whoever works in its worktree next needs the new packages there.
    if (!hasFailed(own)) return { type: 'pass', fields: { prepared: undefined } };
    const why = `install fails${startFails ? ', as it does on the base commit' : ''}: ${own.reason}`;
    return { type: startFails || own.trial?.failedIn === 'checkout' ? 'fail' : 'repair', why };
  },

  expectation: ({ gates, trials }) =>
    trials &&
    gates.install &&
    'To add or change a dependency, edit the manifest. It is then installed for you, and the lock file is brought up to date.',

  objection: (_task, { command, reason }, output) => [
    `The dependencies that the work asks for cannot be installed (${reason}). The command, and the end of its output:`,
    quote(command),
    quote(output),
  ],
};
