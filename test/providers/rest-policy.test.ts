import { expect, test } from 'vitest';
import { afterFault, afterSuccess, restFor } from '../../src/providers/rest-policy.ts';

const MINUTE = 60_000;
const NONE = { rests: [] };
const fault = (record, cause, at, more = {}) =>
  afterFault(record, { cause, reason: cause, startedAt: at, endedAt: at, ...more }, MINUTE);
const endOf = (record) => Date.parse(record.rests[0].until);

/** The length of each rest, in minutes, for a provider that meets the same fault whenever it returns. */
function rests(cause, times, more = () => ({})) {
  let [record, now] = [NONE, 1000];
  return Array.from({ length: times }, () => {
    record = fault(record, cause, now, more(now));
    const length = (endOf(record) - now) / MINUTE;
    now = endOf(record);
    return length;
  });
}

test('without a printed time, each fault has its own length of rest, which grows while it repeats', () => {
  expect(rests('quota', 3)).toEqual([60, 120, 120]);
  expect(rests('rate_limit', 3)).toEqual([5, 10, 20]);
  expect(rests('overloaded', 6)).toEqual([1, 2, 4, 8, 15, 15]);
  expect(rests('network', 2)).toEqual([1, 2]);
  expect(rests('auth', 2)).toEqual([60, 60]);
});

test('a reset time that has just passed means soon, and backs off if the provider is still limited', () => {
  const lengths = rests('quota', 12, (now) => ({ resetAt: now - 5 * MINUTE }));
  expect(lengths[0]).toBe(0.5);
  expect(lengths).toEqual(lengths.toSorted((a, b) => a - b));
  expect(lengths.at(-1)).toBe(60);
});

test('attempts that met the same limit together count once', () => {
  const once = fault(NONE, 'overloaded', 1000, { startedAt: 0 });
  expect(endOf(fault(once, 'overloaded', 1001, { startedAt: 0 }))).toBe(1001 + MINUTE);
});

test('of two writers, down or the later end wins', () => {
  const long = fault(NONE, 'quota', 1000, { resetAt: 300 * MINUTE });
  expect(fault(long, 'network', 2000, { startedAt: 0 })).toEqual(long);
  const down = fault(long, 'auth', 2000, { startedAt: 0 });
  expect(down.rests.map(({ cause }) => cause)).toEqual(['auth']);
  expect(fault(down, 'quota', 3000, { startedAt: 0, resetAt: 900 * MINUTE })).toEqual(down);
});

test('a success clears only the faults that it disproves', () => {
  const down = fault(NONE, 'auth', 1000);
  expect(afterSuccess(down, 500, 3000)).toEqual(down);
  expect(afterSuccess(down, 2000, 3000).rests).toEqual([]);
  const resting = fault(NONE, 'network', 1000);
  expect(afterSuccess(resting, 10 * MINUTE, 2000), 'with the clock put back').toEqual(resting);
});

test("a cap on a family covers its versions, and the CLI's default when that is what met it", () => {
  const capped = fault(NONE, 'quota', 1000, { model: 'opus' });
  const resting = (model) => restFor(capped, model, 2000) !== undefined;
  expect([undefined, 'opus', 'claude-opus-5', 'sonnet'].map(resting)).toEqual([true, true, true, false]);
});
