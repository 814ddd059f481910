import { expect, test, vi } from 'vitest';
import { dueAt, recordFor } from '../../src/schedule/routines.ts';

const MINUTE = 60_000;

/** The moments at which a routine is queued, by a daemon that looks at these times. */
function queuedAt(cron, looks) {
  let records = [];
  return looks.flatMap((now) => {
    const record = recordFor({ name: 'r', cron }, records, now);
    const isDue = dueAt(record) <= now;
    records = [isDue ? { ...record, upTo: now } : record];
    return isDue ? new Date(now).toISOString().slice(5, 16) : [];
  });
}

const times = (...all) => all.map((time) => Date.parse(`2026-${time}Z`));
const awake = (from, hours) => Array.from({ length: hours * 6 }, (_, n) => times(from)[0] + n * 10 * MINUTE);

test.each([
  ['Europe/Berlin', '0 23 * * *', '03-28T12:00', ['03-28T22:00', '03-29T21:00']],
  ['Europe/Berlin', '30 2 * * *', '03-28T12:00', ['03-29T01:00', '03-30T00:30']],
  ['Europe/Berlin', '30 2 * * *', '10-24T12:00', ['10-25T00:30', '10-26T01:30']],
  ['Europe/Berlin', '30 2,14 * * sun', '10-24T12:00', ['10-25T00:30', '10-25T13:30']],
  ['America/New_York', '30 1 * * *', '10-31T12:00', ['11-01T05:30', '11-02T06:30']],
  ['Australia/Lord_Howe', '10 2 * * *', '10-03T00:00', ['10-03T15:30', '10-04T15:10']],
])('in %s, "%s" comes once each time when the clocks change after %s', (zone, cron, from, expected) => {
  vi.stubEnv('TZ', zone);
  expect(queuedAt(cron, awake(from, 48))).toEqual(expected);
});

test('a week of missed times runs once on waking, and then it keeps to its time', () => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  expect(queuedAt('0 23 * * *', [...times('06-01T10:00'), ...awake('06-08T00:00', 24)])).toEqual([
    '06-08T00:00',
    '06-08T14:00',
  ]);
});

test('a clock that is put back repeats nothing, and one that was far ahead stops nothing', () => {
  vi.stubEnv('TZ', 'UTC');
  const back = times('06-01T22:00', '06-01T23:00', '06-01T22:30', '06-01T23:00', '06-01T23:10');
  expect(queuedAt('0 23 * * *', back)).toEqual(['06-01T23:00']);
  expect(queuedAt('0 23 * * *', times('12-01T10:00', '06-01T22:00', '06-01T23:00'))).toEqual(['06-01T23:00']);
});

test('a new pattern has missed nothing', () => {
  const [then, now] = times('06-01T10:00', '06-08T10:00');
  expect(recordFor({ name: 'r', cron: '@daily' }, [{ name: 'r', cron: '@yearly', upTo: then }], now).upTo).toBe(now);
});
