// What holds the open queue's agents back: `run --until`, the hours and the budget.

import { type Hours, type Night, nextNight } from '../config/hours.ts';
import type { Budget } from '../config/settings.ts';
import type { Spending } from '../state/spending.ts';
import { currentAttempts, isMerge, type Task } from '../state/task.ts';

export interface BudgetState {
  allowed: Budget;
  used: Spending;
  /** Attempts that are being launched, and are not yet in their tasks' files. */
  launching?: number;
  /** It counts the attempts that began from then until `to`. */
  from: number;
  to: number;
}

export interface Limits {
  now: number;
  until?: number;
  /** With the night that `now` is in, or else the one to come. */
  hours?: Hours & { night: Night };
  budget?: BudgetState;
}

export interface Spent {
  unit: keyof Spending;
  allowed: number;
  /** It will be, once the tasks ahead have been launched. */
  isForeseen?: boolean;
}

/** `time` is when the task may start, but for `until`. A budget that only a person can renew has none. */
export type LimitWait =
  | { type: 'until'; time: number }
  | { type: 'hours'; time: number; hours: Hours }
  | { type: 'budget'; time?: number; spent: Spent };

export const UNITS = ['attempts', 'tokens'] as const;

export function spentOf({ allowed, used, launching = 0 }: BudgetState): Spent | undefined {
  const unit = UNITS.find((each) => used[each] >= (allowed[each] ?? Infinity));
  if (unit) return { unit, allowed: allowed[unit] ?? 0 };
  const { attempts = Infinity } = allowed;
  return used.attempts + launching >= attempts ? { unit: 'attempts', allowed: attempts, isForeseen: true } : undefined;
}

/** Such a task may finish whatever the budget says. A goal's merge finishes the task that it merges. */
export const hasBegun = (task: Task): boolean =>
  isMerge(task) || currentAttempts(task).some(({ provider }) => provider !== undefined);

export const earliestStart = ({ at }: Task, now: number): number => Math.max(now, at ? Date.parse(at) : 0);

export function limitOn(task: Task, { now, until = Infinity, hours, budget }: Limits): LimitWait | undefined {
  const earliest = earliestStart(task, now);
  const spent = budget && spentOf(budget);
  let wait: LimitWait | undefined;
  if (hours && (now < hours.night.opens || earliest >= hours.night.closes)) {
    const { opens } = earliest < hours.night.closes ? hours.night : nextNight(hours, earliest);
    wait = { type: 'hours', time: Math.max(earliest, opens), hours };
  } else if (spent && !hasBegun(task)) {
    const time = hours && spent.allowed > 0 ? nextNight(hours, hours.night.closes).opens : undefined;
    wait = { type: 'budget', time, spent };
  }
  return (wait?.time ?? earliest) >= until ? { type: 'until', time: until } : wait;
}

/** The time from which no agent starts, this night. */
export function closingTime({ now, until = Infinity, hours }: Limits): number {
  if (!hours) return until;
  return Math.min(until, now < hours.night.opens ? now : hours.night.closes);
}

/** With more attempts being launched. */
export function withAttempts<T extends Limits>(limits: T, more: number): T {
  const { budget } = limits;
  if (!budget) return limits;
  return { ...limits, budget: { ...budget, launching: (budget.launching ?? 0) + more } };
}
