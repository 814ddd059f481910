import { lastNight, nextNight } from '../config/hours.ts';
import type { Settings } from '../config/settings.ts';
import type { Limits } from '../schedule/limits.ts';
import type { Directory } from '../state/directory.ts';
import { type RunOptions, readRunOptions } from '../state/run-state.ts';
import { spendingBetween } from '../state/spending.ts';
import type { Task } from '../state/task.ts';

/** `tasksSince` gives at least the tasks that were unfinished at a time, and is called only when a budget is set. */
export function readLimits(
  dir: Directory,
  settings: Settings,
  tasksSince: (time: number) => Iterable<Task>,
  options = readRunOptions(dir),
  now = Date.now(),
): Limits {
  const { hours, budget: allowed } = settings;
  const period = budgetPeriod(settings, options, now);
  return {
    now,
    until: options.until === undefined ? undefined : Date.parse(options.until),
    hours: hours && { ...hours, night: nextNight(hours, now) },
    budget: period && {
      ...period,
      allowed,
      used: spendingBetween(dir, tasksSince(period.from), period.from, period.to),
    },
  };
}

/** The latest night or, with no hours, the time since the last `run`. Nothing when no budget is set. */
export function budgetPeriod(
  { hours, budget }: Settings,
  { ranAt }: RunOptions,
  now: number,
): { from: number; to: number } | undefined {
  if (budget.attempts === undefined && budget.tokens === undefined) return undefined;
  if (!hours) return { from: ranAt ?? now, to: Infinity };
  const { opens, closes } = lastNight(hours, now);
  return { from: opens, to: closes };
}
