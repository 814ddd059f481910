// A check of a base is a task like any other, which runs setup and verify there and is then removed.

import { randomBytes } from 'node:crypto';
import type { Identity } from '../process/identity.ts';
import { identify, isAlive } from '../process/identity.ts';
import type { Decision } from '../schedule/decide.ts';
import type { SchedulerInput } from '../schedule/input.ts';
import { changeBrokenGates, TRY_BASE_EVERY } from '../state/broken-gates.ts';
import { isBaseCheck } from '../state/kinds.ts';
import type { Task } from '../state/task.ts';
import { DEFAULT_AGENT, isFinished } from '../state/task.ts';
import { createTasks, newTask } from '../state/task-file.ts';
import { DAY, iso } from '../text/time.ts';
import type { Context } from './context.ts';

/** It is not saved yet. It lasts as long as `caller` does. */
export const newBaseCheck = (base: string, commit: string, caller: Identity, { afresh = true } = {}): Task =>
  newTask({
    kind: 'check',
    taskId: `check_${randomBytes(8).toString('hex')}`,
    agent: DEFAULT_AGENT,
    prompt: `check ${base}`,
    step: 'verify',
    base,
    head: commit,
    startCommit: commit,
    baseCommit: commit,
    retriedAt: afresh ? iso(Date.now()) : undefined,
    caller,
  });

/** Those whose result nobody is going to read. */
export const spentChecks = (tasks: readonly Task[]): Task[] =>
  tasks.filter(
    (task) =>
      isBaseCheck(task) &&
      isFinished(task) &&
      (!task.caller || task.caller.pid === process.pid || !isAlive(task.caller)),
  );

/** Tries a base again while tasks are paused for it or, for a day, have failed at its setup. */
export function tryBasesAgain(context: Context, input: SchedulerInput, { waits }: Decision): void {
  const { dir, store } = context;
  for (const broken of input.serving ? [] : input.brokenGates) {
    const { base, commit, gate, since, triedAt, stoppedBy } = broken;
    if (!stoppedBy || input.now < triedAt + TRY_BASE_EVERY) continue;
    const holdsTasks = [...waits.values()].some((wait) => wait.type === 'paused' && wait.broken === broken);
    if (!holdsTasks && (gate !== 'setup' || input.now > since + DAY)) continue;
    changeBrokenGates(dir, (all) => all.map((each) => (each.base === base ? { ...each, triedAt: input.now } : each)));
    const check = newBaseCheck(base, commit, identify(process.pid));
    createTasks(dir, [check]);
    store.load(check.taskId);
    context.wake();
  }
}
