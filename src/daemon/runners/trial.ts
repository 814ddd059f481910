// What a trial is to run on, wherever it runs.

import { isOnBase } from '../../gates/trials.ts';
import type { Repository } from '../../git/repository.ts';
import type { Rules } from '../../rules/rules.ts';
import { settingsKey, trialKey } from '../../rules/trial-keys.ts';
import type { Launch } from '../../schedule/decide.ts';
import type { TrialPlan } from '../../schedule/input.ts';
import type { Attempt, Trial } from '../../state/attempt.ts';
import type { Task } from '../../state/task.ts';
import { commitBefore, currentAttempts } from '../../state/task.ts';
import { crossedCommit } from '../../workspace/test-side/sides.ts';
import type { Context } from '../context.ts';
import { suiteOf } from '../inspect.ts';

export type TrialFields = Pick<Attempt, 'onBase' | 'trusted'> & { trial: Trial; settings: string };

export async function trialFields(
  { dir, configuration }: Context,
  { task, step, command = '' }: Launch,
  plan: TrialPlan,
  rules: Rules,
  repository: Repository,
): Promise<TrialFields> {
  const { of, alone } = plan;
  const commit = await commitFor(task, step === 'proof', plan, rules, repository);
  if (!commit) throw new Error('git no longer has the commit that its trial needs');
  const settings = settingsKey(dir, rules.gates, configuration.settings);
  const key = trialKey(await repository.git.tree(commit), settings, command, { installs: step === 'install' });
  return {
    trial: { of, commit, key, alone },
    settings,
    onBase: isOnBase(of) || undefined,
    trusted: of === 'base' || undefined,
  };
}

async function commitFor(
  task: Task,
  proves: boolean,
  { of }: TrialPlan,
  rules: Rules,
  { git, prefix }: Repository,
): Promise<string | undefined> {
  const { head, sides } = task;
  // The coordinator has chosen it.
  if (of === 'work' || task.kind === 'remote') return head;
  if (of === 'base') return rules.trials?.userCommit;
  if (of === 'start') return proves ? sides?.from : commitBefore(task);
  return (
    sides &&
    crossedCommit(
      git.cached(),
      { from: (of === 'old-tests' && sides.inherited?.from) || sides.from, to: sides.head },
      suiteOf(rules, prefix, sides.bySetup),
      of,
    )
  );
}

/** After a retry, even setup is not taken from a snapshot the first time. */
export const isAfresh = (task: Task): boolean =>
  task.retriedAt !== undefined &&
  !currentAttempts(task).some(({ trial, step, outcome }) => trial && step !== 'install' && outcome === 'ok');
