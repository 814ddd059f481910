// Finds the task that breaks a batch, by halving. The search keeps no state: it is run from the start on the trials so
// far, and stops at the first that it lacks. So a rerun that passes undoes all that was concluded from the failure.

/** One trial of some of the tasks. With none, it is of the base. */
export interface Run {
  tasks: readonly string[];
  passed: boolean;
}

export type Finding =
  | { type: 'passes' | 'base-fails' }
  | { type: 'untried'; tasks: string[] }
  /** `failing` is the fewest tasks that were seen to fail together. */
  | { type: 'culprit'; taskId: string; failing: string[] };

export interface Search {
  order: readonly string[];
  /** The earlier tasks without which one cannot be merged. */
  needs(id: string): readonly string[];
  /** Oldest first. */
  runs: readonly Run[];
  /** Sets that could not be put together, and so show nothing against anyone. */
  unmergeable?: readonly (readonly string[])[];
  /** The suite is already known to be flaky. */
  flaky?: boolean;
}

/** Failures, with no pass, before a tree is believed to fail. Every count is doubled for a flaky suite. */
const TO_BLAME = 3;
const MOST_PARTNERS = 3;

export const isSameSet = (one: readonly string[], other: readonly string[]): boolean =>
  one.length === other.length && one.every((id, index) => id === other[index]);

export const isFlaky = (runs: readonly Run[]): boolean =>
  runs.some((run) => run.passed && runs.some(({ tasks, passed }) => !passed && isSameSet(tasks, run.tasks)));

/** It yields the set that must be tried before it can go on. */
type Step<Result> = Generator<string[], Result>;

export function findCulprit({ order, needs, runs, unmergeable = [], flaky }: Search): Finding {
  const factor = flaky || isFlaky(runs) ? 2 : 1;
  const failuresOf = (tasks: readonly string[]): number[] =>
    runs.flatMap((run, index) => (!run.passed && isSameSet(run.tasks, tasks) ? index : []));

  /** Only the runs from `since` on count. */
  function* fails(tasks: string[], times = 1, since = 0): Step<boolean> {
    const own = runs.slice(since).filter((run) => isSameSet(run.tasks, tasks));
    if (own.some(({ passed }) => passed) || unmergeable.some((set) => isSameSet(set, tasks))) return false;
    if (own.length < times * factor) yield tasks;
    return true;
  }

  /** The base is tried afresh between the failures, since a service that is down would fail any task. */
  const baseFailsAfter = (tasks: string[], failures: number): Step<boolean> =>
    fails([], TO_BLAME, failuresOf(tasks)[failures - 1]);

  /** The least count for which the set fails, given that it does for `most` and does not for none. */
  function* halve(most: number, setOf: (count: number) => string[]): Step<number> {
    let [passing, failing] = [0, most];
    while (failing - passing > 1) {
      const middle = Math.floor((passing + failing) / 2);
      if (yield* fails(setOf(middle))) failing = middle;
      else passing = middle;
    }
    return failing;
  }

  /** The first few tasks, with some others and all that those need. */
  function setOf(count: number, others: readonly string[] = []): string[] {
    const ids = new Set([...order.slice(0, count), ...others]);
    for (const id of ids) for (const needed of needs(id)) ids.add(needed);
    return order.filter((id) => ids.has(id));
  }

  function* search(): Step<Finding> {
    const whole = setOf(order.length);
    if (!(yield* fails(whole, 2))) return { type: 'passes' };
    if (yield* baseFailsAfter(whole, 1)) return { type: 'base-fails' };

    const first = yield* halve(order.length, setOf);
    yield* fails(setOf(first), TO_BLAME);
    const taskId = order[first - 1] ?? '';
    const suspects = [taskId];
    let rest = first - 1;
    while (rest > 0) {
      if (yield* fails(setOf(0, suspects))) rest = 0;
      else if (suspects.length > MOST_PARTNERS) break;
      else {
        rest = (yield* halve(rest, (count) => setOf(count, suspects))) - 1;
        suspects.push(order[rest] ?? '');
      }
    }

    const failing = setOf(rest, suspects);
    yield* fails(failing, TO_BLAME);
    if (yield* baseFailsAfter(failing, TO_BLAME * factor)) return { type: 'base-fails' };
    yield* fails(failing, TO_BLAME + 2);
    return { type: 'culprit', taskId, failing };
  }

  const { done, value } = search().next();
  return done ? value : { type: 'untried', tasks: value };
}
