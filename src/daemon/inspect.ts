// Asks git what the gates and the report need to know of a task's change, as soon as an attempt has made it.

import { findRepository } from '../git/repository.ts';
import type { Rules } from '../rules/rules.ts';
import { rulesFor } from '../rules/rules.ts';
import type { Attempt } from '../state/attempt.ts';
import { isForeground } from '../state/kinds.ts';
import type { Task, TaskChange } from '../state/task.ts';
import { authors, isMerge } from '../state/task.ts';
import { inspectChange } from '../workspace/inspect.ts';
import { LostStart, ownChange } from '../workspace/own-change.ts';
import { knownSecrets } from '../workspace/secrets.ts';
import type { Suite } from '../workspace/test-side/sides.ts';
import { addsFirstTests, sharedFiles, splitChange } from '../workspace/test-side/sides.ts';
import type { Context } from './context.ts';

const MOST_NAMED = 100;

export const suiteOf = ({ gates }: Rules, prefix: string, bySetup = false): Suite => ({
  verify: gates.verify ?? '',
  setup: bySetup ? gates.setup : undefined,
  tests: gates.tests ?? [],
  prefix,
});

/** `task` is as the attempt has left it. */
export async function inspect(context: Context, task: Task, attempt: Attempt): Promise<TaskChange> {
  const { head, inspection } = task;
  const rules = rulesFor(task, context.configuration, context.store);
  // In a merge, only what an agent had to mend is new.
  const isNew = task.branch && !isForeground(task) && (!isMerge(task) || authors(task).length > 0);
  if (attempt.outcome !== 'ok' || !head || !isNew || typeof rules === 'string') return {};
  const hasPassed = attempt.step === 'verify' && attempt.trial?.of === 'work';
  const repository =
    hasPassed || (attempt.step !== 'setup' && inspection?.head !== head)
      ? await findRepository(context.dir.project)
      : undefined;
  const git = repository?.git.cached();
  const own = await (git && ownChange(git, context.store, task))?.catch((error: unknown) => {
    // The report says so.
    if (!(error instanceof LostStart)) throw error;
  });
  if (!repository || !git || !own) return {};
  const range = { from: own.from, to: head };
  const fields =
    inspection?.head === head ? {} : { inspection: await inspectChange(git, range, knownSecrets(context, task)) };
  if (!hasPassed) return fields;
  if (!rules.gates.prove) return { ...fields, sides: undefined, proof: undefined };

  const bySetup = attempt.trial?.rewroteTests;
  const suite = suiteOf(rules, repository.prefix, bySetup);
  const splits = await splitChange(git, range, suite);
  const some = (files: string[]): string[] | undefined => (files.length > 0 ? files.slice(0, MOST_NAMED) : undefined);
  const sides = {
    head,
    from: range.from,
    code: splits.some(({ isCode }) => isCode),
    tests: some(splits.flatMap(({ file, isTest }) => (isTest ? file : []))) ?? [],
    gate: some(splits.flatMap(({ file, altersGate }) => (altersGate ? file : []))),
    shared: some(await sharedFiles(git, range, splits)),
    first: (await addsFirstTests(git, range, suite, splits)) || undefined,
    bySetup,
  };
  return { ...fields, sides, proof: undefined };
}
