// The waits that come from the gates: a base on which one is broken, and a trial that must run alone.

import type { Rules } from '../rules/rules.ts';
import type { BrokenGate } from '../state/broken-gates.ts';
import { isBaseCheck } from '../state/kinds.ts';
import { isCheck, isWork } from '../state/steps.ts';
import type { Task } from '../state/task.ts';
import { currentAttempts, isFinished, openAttempt } from '../state/task.ts';
import type { Launch, Wait } from './decide.ts';
import type { SchedulerInput } from './input.ts';

/** It counts what a decision gives it. */
export class GateWaits {
  readonly #input: SchedulerInput;
  /** The broken gates under which a task is running. */
  readonly #taken = new Set<BrokenGate | undefined>();
  #hasTrial = false;
  #isReserved = false;

  constructor(input: SchedulerInput, running: readonly Task[]) {
    this.#input = input;
    for (const task of running) this.add(task, openAttempt(task) ?? input.launching.get(task.taskId) ?? {});
  }

  add(task: Task, { trial, host }: Pick<Launch, 'trial' | 'host'>): void {
    const rules = this.#input.brokenGates.length > 0 && this.#input.rules(task);
    if (typeof rules === 'object') this.#taken.add(this.#input.brokenGateOf(task, rules));
    if (!trial || host) return;
    this.#hasTrial = true;
    this.#isReserved ||= trial.alone === true;
  }

  forBase(task: Task, rules: Rules): Wait | undefined {
    const input = this.#input;
    const broken = input.brokenGateOf(task, rules);
    // Someone who waits at the terminal may well be having the gate mended.
    if (!broken || broken.waived || input.anyway || input.awaited.has(task.taskId)) return undefined;
    if (!broken.stoppedBy || isCheck(task) || currentAttempts(task).some(isWork))
      return this.#taken.has(broken) ? { type: 'one-at-a-time', broken } : undefined;
    const isBeingTried = input.tasks.some(
      (other) => isBaseCheck(other) && other.base === broken.base && !isFinished(other),
    );
    return { type: 'paused', broken, isBeingTried };
  }

  /** One that must run alone also holds back those after it, or it might never get its turn. */
  forTrial({ trial, host }: Launch): Wait | undefined {
    if (!trial || host || !(this.#isReserved || (trial.alone && this.#hasTrial))) return undefined;
    this.#isReserved = true;
    return { type: 'trial' };
  }
}
