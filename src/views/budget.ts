// What status and the report say of the budget.

import { budgetText } from '../schedule/explain.ts';
import { type BudgetState, hasBegun, type Spent, spentOf, UNITS } from '../schedule/limits.ts';
import type { TaskStore } from '../state/task-store.ts';
import { count, grouped } from '../text/amounts.ts';
import { clock, iso } from '../text/time.ts';
import type { QueueSnapshot } from './snapshot.ts';

export interface EndedByBudget {
  spent: Spent;
  /** How many tasks it kept from beginning. */
  held: number;
}

/** It still says so in the morning, when it is the hours that hold those tasks. */
export function endedByBudget(store: TaskStore, { limits, waitOf }: QueueSnapshot): EndedByBudget | undefined {
  const { budget, now = 0 } = limits ?? {};
  const spent = budget && spentOf(budget);
  if (!spent) return undefined;
  const end = Math.min(budget.to, now);
  const held = store.active().filter((task) => {
    const wasDue = [task.createdAt, task.at ?? task.createdAt].every((time) => Date.parse(time) <= end);
    return wasDue && !hasBegun(task) && ['budget', 'hours', 'until'].includes(waitOf(task)?.type ?? '');
  });
  return held.length > 0 ? { spent, held: held.length } : undefined;
}

export const explainEnded = ({ spent, held }: EndedByBudget): string =>
  `${budgetText(spent).replace(/^t/, 'T')} ended the night, and kept ${count(held, 'task')} from beginning.`;

export function explainSpending({ allowed, used, from }: BudgetState): string {
  const parts = UNITS.flatMap((unit) =>
    [allowed[unit] ?? []].flat().map((most) => `${grouped(used[unit])} of ${grouped(most)} ${unit}`),
  );
  return `used ${parts.join(' and ')} since ${clock(from)}`;
}

export type BudgetReport = ReturnType<typeof budgetReport>;

export const budgetReport = ({ allowed, used, from }: BudgetState, endedTheNight: boolean) => ({
  since: iso(from),
  allowed: { attempts: allowed.attempts ?? null, tokens: allowed.tokens ?? null },
  used,
  endedTheNight,
});
