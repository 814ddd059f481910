// Crosses a change's code with its tests. It never fails a task, which may be meant to change what the tests expect.

import type { Rules } from '../rules/rules.ts';
import { hasFailed } from '../state/attempt.ts';
import type { Proof, Sides } from '../state/findings.ts';
import type { Task } from '../state/task.ts';
import type { Gate } from './gate.ts';
import { SWITCHED_OFF } from './gate.ts';
import type { Progress } from './trials.ts';
import { startOf, trialOf } from './trials.ts';

export const proof: Gate = {
  isDue: (task, { gates, trials }) => Boolean(trials && gates.verify && gates.prove && changedTests(task).length),

  command(task, rules) {
    const command = rules.gates.verify;
    const trial = command && proof.isDue(task, rules) ? cross(task, command, rules).next : undefined;
    return command && trial ? { command, trial } : { command: SWITCHED_OFF };
  },

  consequence(task, { outcome, trial, command = '' }, rules) {
    if (outcome === 'lost') return { type: 'retry' };
    const found = cross(task, trial ? command : (rules.gates.verify ?? ''), rules);
    if (found.next) return trial ? { type: 'again' } : { type: 'pass' };
    return { type: 'pass', fields: { proof: found.proof } };
  },
};

/** Nothing once the branch has moved on from what was looked at. */
export const sidesOf = ({ sides, head }: Task): Sides | undefined => (sides?.head === head ? sides : undefined);
export const proofOf = ({ proof: found, head }: Task): Proof | undefined => (found?.head === head ? found : undefined);

/** What the old tests differ in. */
export const changedTests = (task: Task): string[] => sidesOf(task)?.inherited?.tests ?? sidesOf(task)?.tests ?? [];

function cross(task: Task, command: string, { trials }: Rules): Progress<{ proof?: Proof }> {
  const sides = sidesOf(task);
  if (!sides) return {};
  const { head } = sides;
  const start = trialOf(task, command, startOf(sides.from, trials?.userCommit));
  const crossesOwn = sides.code && sides.tests.length > 0;
  if (sides.inherited && !crossesOwn) {
    const only = trialOf(task, command, 'old-tests');
    return only.next ? only : { proof: { head, oldTests: hasFailed(only.attempt) ? 'fail' : 'pass' } };
  }
  if (!sides.code && sides.first) return { proof: { head } };
  if (!sides.code) return start.next ? start : { proof: { head, baseFails: hasFailed(start.attempt) || undefined } };

  const old = trialOf(task, command, 'old-tests');
  if (old.next) return old;
  // With no tests to run, verify fails on the old code too.
  const mayHaveNone = sides.first && !sides.inherited && hasFailed(old.attempt);
  if (mayHaveNone && start.next) return start;
  const hadNone = mayHaveNone && !start.next && hasFailed(start.attempt);
  const oldTests = hadNone ? undefined : hasFailed(old.attempt) ? 'fail' : 'pass';
  // A new test may be failing, behind a change to the gate that keeps it from running.
  const mayHide = sides.gate && oldTests === 'pass' && (sides.shared || sides.tests.length > sides.gate.length);
  const gate = mayHide ? trialOf(task, command, 'old-gate') : undefined;
  if (gate?.next) return gate;
  const known = { head, oldTests, oldGateFails: hasFailed(gate?.attempt) || undefined } as const;
  // The new code has brought some of the new tests with it, so only a failure means anything.
  if (sides.shared) return { proof: { ...known, oldTests: oldTests === 'fail' ? oldTests : undefined } };

  const fresh = trialOf(task, command, 'new-tests');
  if (fresh.next) return fresh;
  if (!hasFailed(fresh.attempt)) return { proof: { ...known, newTests: 'unproven' } };
  // A failure proves nothing if it came before the tests, if only the build has changed, or if verify fails without the new ones too.
  const hasNewTests = sides.tests.some((file) => !/(?:^|\/)(?:package\.json|(?:GNUm|[Mm])akefile)$/.test(file));
  if (fresh.attempt.trial?.failedIn || !hasNewTests) return { proof: known };
  if (start.next) return start;
  return {
    proof: { ...known, ...(hasFailed(start.attempt) && !hadNone ? { baseFails: true } : { newTests: 'proven' }) },
  };
}

/** What the proof has shown, for the reviewer and the report. */
export function explainProof(task: Task): string | undefined {
  const { newTests, oldTests, oldGateFails, baseFails } = proofOf(task) ?? {};
  const shared = sidesOf(task)?.shared;
  const parts = [
    shared && `proof does not apply, since tests share a file with code (${shared[0]})`,
    newTests && `the new tests ${newTests === 'proven' ? 'fail without the change' : 'pass without the change'}`,
    oldTests && `the old tests ${oldTests} on the new code`,
    oldGateFails && 'the work fails when it is run as verify was before',
    oldTests && baseFails && 'the new tests prove nothing, since verify fails without them too',
  ];
  return parts.filter(Boolean).join('; ') || undefined;
}
