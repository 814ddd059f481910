import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide } from '../../src/schedule/decide.ts';
import { startOrder } from '../../src/schedule/start-order.ts';
import { launched, schedulerInput } from '../support/queue.ts';

function shown(tasks) {
  const input = schedulerInput(tasks, { parallel: 1 });
  return startOrder(input, decide(input)).map(({ taskId }) => taskId);
}

/** What the scheduler does with one slot, when each task completes. */
function played(given) {
  const [tasks, order] = [{ ...given }, []];
  for (;;) {
    const [id] = launched(decide(schedulerInput(tasks, { parallel: 1 })));
    if (!id) return order;
    order.push(id);
    tasks[id] = { ...tasks[id], status: 'complete' };
  }
}

test.each([
  ['a higher priority goes first', { low: { priority: -1 }, plain: {}, high: { priority: 2 } }, 'high plain low'],
  ['equals go by age', { b: { priority: 1 }, a: { priority: 1 } }, 'b a'],
  [
    'parents take the highest of their children, however far down',
    { old: { priority: 3 }, top: { priority: -1 }, mid: { after: ['top'] }, end: { after: ['mid'], priority: 5 } },
    'top mid end old',
  ],
  ['a child takes nothing from its parent', { old: {}, top: { priority: 5 }, end: { after: ['top'] } }, 'top old end'],
  ['a cancelled child gives nothing', { a: {}, b: {}, c: { after: ['b'], priority: 5, status: 'cancelled' } }, 'a b'],
  ["a field of the user's own by that name means nothing", { a: {}, b: { priority: 'high' } }, 'a b'],
  [
    "a goal's steps have its priority",
    { a: { priority: -1 }, old: {}, g: { kind: 'goal', status: 'running', priority: 1 }, 'g.1': { partOf: 'g' } },
    'g.1 old a',
  ],
  [
    'a task that follows a goal brings its steps forward',
    {
      old: {},
      g: { kind: 'goal', status: 'running' },
      'g.1': { partOf: 'g' },
      x: { after: ['g'], priority: 1, hold: true },
    },
    'g.1 old',
  ],
  ['a cycle holds up only itself', { a: { after: ['b'], priority: 1 }, b: { after: ['a'] }, c: {} }, 'c'],
  ['one on hold has no place, nor its child', { a: { hold: true }, b: { after: ['a'] }, c: {} }, 'c'],
])('%s', (_, tasks, order) => {
  expect(played(tasks).join(' ')).toBe(order);
  expect(shown(tasks).join(' ')).toBe(order);
});

test('a task with a time comes after those that may start now, and its child after it', () => {
  const tasks = { late: { at: '2026-06-11T03:00:00Z', priority: 9 }, child: { after: ['late'] }, now: {} };
  expect(shown(tasks)).toEqual(['now', 'late', 'child']);
});

test('a task whose provider is resting comes later, and one whose provider is down has no place', () => {
  const resting = (rest) => ({ record: { rests: [rest] } });
  const input = schedulerInput(
    { down: {}, resting: {}, free: {} },
    {
      rules: ({ taskId }) => ({ chain: [{ provider: taskId }], gates: {} }),
      providers: new Map([
        ['down', resting({ cause: 'auth' })],
        ['resting', resting({ cause: 'quota', until: '2026-06-11T03:00:00Z' })],
        ['free', { record: { rests: [] } }],
      ]),
    },
  );
  expect(startOrder(input, decide(input)).map(({ taskId }) => taskId)).toEqual(['free', 'resting']);
});

test('the order that is shown is the one that the scheduler takes', () => {
  const task = fc.record({
    priority: fc.integer({ min: -2, max: 2 }),
    parents: fc.array(fc.nat(), { maxLength: 2 }),
    hold: fc.constantFrom(false, false, false, false, true),
  });
  fc.assert(
    fc.property(fc.array(task, { minLength: 1, maxLength: 9 }), (all) => {
      const tasks = Object.fromEntries(
        all.map(({ parents, ...rest }, index) => [
          `t${index}`,
          { ...rest, after: parents.map((n) => `t${n % all.length}`) },
        ]),
      );
      expect(shown(tasks)).toEqual(played(tasks));
    }),
    { numRuns: 500 },
  );
});

test('a chain of 5,000 tasks, newest first, takes the priority of its end', () => {
  const chain = Array.from({ length: 5000 }, (_, n) => [`t${n}`, n < 4999 ? { after: [`t${n + 1}`] } : {}]);
  const tasks = { other: {}, ...Object.fromEntries(chain), t0: { after: ['t1'], priority: 1 } };
  const input = schedulerInput(tasks, { stepsOf: () => [] });
  const order = startOrder(input, decide(input)).map(({ taskId }) => taskId);
  expect(order).toEqual([...chain.map(([id]) => id).reverse(), 'other']);
});
