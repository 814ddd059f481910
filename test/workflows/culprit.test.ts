import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findCulprit } from '../../src/workflows/culprit.ts';

const tasks = (length) => Array.from({ length }, (_, n) => `t${n}`);

/** Runs the search to its end. `fails` is asked for each trial, with its number. */
function search(order, fails, needs = () => []) {
  const runs = [];
  for (;;) {
    const found = findCulprit({ order, needs, runs });
    if (found.type !== 'untried') return { found, runs, trees: new Set(runs.map(({ tasks: ids }) => `${ids}`)).size };
    runs.push({ tasks: found.tasks, passed: !fails(found.tasks, runs.length) });
    expect(runs.length).toBeLessThan(500);
  }
}

const together =
  (...bad) =>
  (ids) =>
    bad.every((id) => ids.includes(id));

test('a batch that passes takes one trial', () => {
  expect(search(tasks(32), () => false)).toMatchObject({ found: { type: 'passes' }, runs: { length: 1 } });
});

test('every bad pair among 32 is found within 16 more trees, counting the batch that is left', () => {
  const order = tasks(32);
  for (const [index, later] of order.entries())
    for (const earlier of order.slice(0, index)) {
      const { found, trees } = search(order, together(earlier, later));
      expect(found).toEqual({ type: 'culprit', taskId: later, failing: [earlier, later] });
      expect(trees).toBeLessThanOrEqual(16);
    }
});

test.each([[['t5']], [['t0']], [['t1', 't4', 't6']]])('it finds %j', (bad) => {
  expect(search(tasks(9), together(...bad)).found).toEqual({ type: 'culprit', taskId: bad.at(-1), failing: bad });
});

test('a failure that takes many tasks is still pinned on one, in few trials', () => {
  const { found, trees } = search(tasks(32), (ids) => ids.length > 20);
  expect([found.taskId, found.failing.length]).toEqual(['t20', 21]);
  expect(trees).toBeLessThan(30);
});

test('no trial has a task without those that it needs', () => {
  const needs = (id) => ({ t7: ['t2'], t2: ['t1'] })[id] ?? [];
  const { found, runs } = search(tasks(9), together('t4', 't7'), needs);
  expect(found).toMatchObject({ taskId: 't7', failing: ['t1', 't2', 't4', 't7'] });
  expect(runs.filter(({ tasks: ids }) => ids.flatMap(needs).some((id) => !ids.includes(id)))).toEqual([]);
});

test('a base that fails blames nobody', () => {
  expect(search(tasks(8), () => true).found).toEqual({ type: 'base-fails' });
});

test('an outage blames nobody, whenever it begins and however long it lasts', () => {
  for (let from = 0; from < 12; from++)
    for (let length = 1; length < 40; length++) {
      // The first trial is what makes it search at all.
      const { found } = search(tasks(8), (_, number) => number < 2 || (number >= from && number < from + length));
      expect(found.type, `from trial ${from}, for ${length}`).not.toBe('culprit');
    }
});

test('a suite that fails one run in five convicts nobody in 2,000 nights, and the real pair is still found', () => {
  for (const dice of fc.sample(fc.noBias(fc.infiniteStream(fc.nat(4))), { seed: 16, numRuns: 2000 })) {
    const flakes = () => dice.next().value === 0;
    expect(search(tasks(16), flakes).found.type).not.toBe('culprit');
  }
  for (const dice of fc.sample(fc.noBias(fc.infiniteStream(fc.nat(4))), { seed: 16, numRuns: 300 })) {
    const { found } = search(tasks(16), (ids) => together('t3', 't11')(ids) || dice.next().value === 0);
    if (found.type !== 'base-fails') expect(found.failing).toEqual(expect.arrayContaining(['t3', 't11']));
    if (found.type !== 'base-fails') expect(found.taskId).toBe('t11');
  }
});
