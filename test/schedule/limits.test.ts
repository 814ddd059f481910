import { beforeEach, expect, test, vi } from 'vitest';
import { hoursSchema, nextNight } from '../../src/config/hours.ts';
import { decide, hasAlternative } from '../../src/schedule/decide.ts';
import { explainWait } from '../../src/schedule/explain.ts';
import { moving } from '../../src/schedule/outlook.ts';
import { launched, schedulerInput } from '../support/queue.ts';

beforeEach(() => void vi.stubEnv('TZ', 'Europe/Berlin'));

const local = (time) => new Date(`2026-${time}`).getTime();
const iso = (time) => new Date(local(time)).toISOString();

function at(time, typed = '22:00-07:00') {
  const hours = hoursSchema.parse(typed);
  return { now: local(time), hours: { ...hours, night: nextNight(hours, local(time)) } };
}

const budget = (allowed, used) => ({ budget: { allowed, used: { attempts: 0, tokens: 0, ...used } } });
const worked = { attempts: [{ step: 'work', provider: 'a', outcome: 'ok', startedAt: 'x', endedAt: 'x' }] };
const toTest = { ...worked, step: 'verify', branch: 'b', head: 'c' };
const waitOf = (fields, more) => decide(schedulerInput({ t: fields }, more)).waits.get('t');

test('outside the hours only trials and the tasks that someone asked for are launched', () => {
  const tasks = { fresh: {}, repair: worked, toTest, awaited: {}, named: {}, resolution: { kind: 'resolution' } };
  const input = schedulerInput(tasks, {
    ...at('06-10T15:00'),
    awaited: new Set(['awaited']),
    atOnce: new Set(['named']),
  });
  const decision = decide(input);
  expect(launched(decision)).toEqual(['toTest', 'awaited', 'named']);
  expect(decision.wakeAt).toBe(local('06-10T22:00'));
  expect(moving(input, decision).has('fresh')).toBe(false);
  expect(moving(input, decision, [], { anyNight: true }).has('fresh')).toBe(true);
});

test('a machine that slept through an opening launches when it wakes, and one that slept through the night does not', () => {
  expect(waitOf({}, at('03-28T21:00'))).toMatchObject({ type: 'hours', time: Date.parse('2026-03-28T21:00Z') });
  expect(waitOf({}, at('03-29T06:59'))).toBeUndefined();
  expect(waitOf({}, at('03-29T07:00'))).toMatchObject({ type: 'hours', time: Date.parse('2026-03-29T20:00Z') });
});

test.each([
  ['06-10T23:00', '06-11T03:00', 'at', '06-11T03:00'],
  ['06-10T23:00', '06-11T09:00', 'hours', '06-11T22:00'],
  ['06-10T15:00', '06-10T16:00', 'hours', '06-10T22:00'],
  ['06-10T15:00', '06-13T01:00', 'hours', '06-13T01:00'],
])('at %s, a task for %s waits for its %s until %s', (now, time, type, start) => {
  expect(waitOf({ at: iso(time) }, at(now))).toMatchObject({ type, time: local(start) });
});

test('a task that could start only after --until is not promised the hours, or the next budget', () => {
  const until = local('06-11T07:00');
  expect(waitOf({}, { ...at('06-11T08:00'), until }).type).toBe('until');
  expect(waitOf({}, { ...at('06-10T15:00'), until }).type).toBe('hours');
  expect(waitOf({}, { ...at('06-10T23:00'), until, ...budget({ attempts: 1 }, { attempts: 1 }) }).type).toBe('until');
});

test('nobody waits for a provider that is back only after the hours', () => {
  const resting = (time) => {
    const providers = new Map([['a', { record: { rests: [{ cause: 'quota', until: iso(time) }] } }]]);
    const input = schedulerInput({ t: {} }, { ...at('06-10T23:00'), providers });
    return [false, true].map((anyNight) => moving(input, decide(input), [], { anyNight }).has('t'));
  };
  expect(resting('06-11T06:00')).toEqual([true, true]);
  expect(resting('06-11T08:00')).toEqual([false, true]);
});

test('after the hours, a struggling provider is not stopped for another that could not start', () => {
  const task = { status: 'running', attempts: [{ step: 'work', provider: 'b', startedAt: 'x' }] };
  const has = (time) => [schedulerInput({ task }, at(time))].every((input) => hasAlternative(input.tasks[0], input));
  expect([has('06-11T06:00'), has('06-11T08:00')]).toEqual([true, false]);
});

test('one pass launches no more than the budget has left, counting those on their way', () => {
  const tasks = { a: {}, b: {}, c: {}, d: {} };
  const left = budget({ attempts: 5 }, { attempts: 3 });
  expect(launched(decide(schedulerInput(tasks, left)))).toEqual(['a', 'b']);
  expect(explainWait(decide(schedulerInput(tasks, left)).waits.get('c'))).toContain('goes to the tasks ahead of it');
  const launching = new Map([['a', { provider: 'a' }]]);
  expect(launched(decide(schedulerInput(tasks, { ...left, launching })))).toEqual(['b']);
});

test.each([
  [{ attempts: 2 }, { attempts: 2 }],
  [{ attempts: 9, tokens: 100 }, { tokens: 150 }],
])('with %j spent, only the tasks that have begun go on', (allowed, used) => {
  const tasks = {
    fresh: {},
    onlySetUp: { attempts: [{ step: 'setup', outcome: 'ok', startedAt: 'x', endedAt: 'x' }] },
    revised: { ...worked, fromAttempt: 1 },
    resolution: { kind: 'resolution' },
    repair: worked,
    toTest,
  };
  expect(launched(decide(schedulerInput(tasks, budget(allowed, used))))).toEqual(['repair', 'toTest']);
});

test('a spent budget says what renews it', () => {
  const spent = budget({ attempts: 2 }, { attempts: 2 });
  expect(explainWait(waitOf({}, spent))).toBe('the budget of 2 attempts is spent; `agents run` begins a new one');
  expect(waitOf({}, { ...at('10-24T23:00'), ...spent }).time).toBe(Date.parse('2026-10-25T21:00Z'));
  expect(explainWait(waitOf({}, { ...at('10-24T23:00'), ...budget({ tokens: 0 }) }))).toContain('raise it');
});
