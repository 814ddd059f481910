import { expect, test, vi } from 'vitest';
import { hoursSchema, hoursText, isWithinHours, lastNight, nextNight } from '../../src/config/hours.ts';

const at = Date.parse;
const shown = ({ opens, closes }) => [opens, closes].map((time) => `${new Date(time).toISOString().slice(0, 16)}Z`);

test.each([
  ['22:00-07:00', '22:00-07:00'],
  [' 22:00 - 7:00 ', '22:00-07:00'],
  ['22.30–07.15', '22:30-07:15'],
  ['10pm to 7 AM', '22:00-07:00'],
  ['midnight-6am', '00:00-06:00'],
  ['18:00-00:00', '18:00-24:00'],
  ['24:00-06:00', '00:00-06:00'],
  ['00:00-24:00', '00:00-24:00'],
])('hours of "%s" are %s', (typed, meant) => {
  expect(hoursText(hoursSchema.parse(typed))).toBe(meant);
});

test.each(['22:00', '22-7', '25:00-07:00', '22:00-07:60', '22:00-02:00-07:00', 'night', '', '07:00-07:00', 22])(
  'hours of "%s" are refused',
  (typed) => {
    expect(hoursSchema.safeParse(typed).success).toBe(false);
  },
);

test.each([
  ['2026-06-10T21:59:59+09:00', false],
  ['2026-06-10T22:00:00+09:00', true],
  ['2026-06-11T00:00:00+09:00', true],
  ['2026-06-11T06:59:59+09:00', true],
  ['2026-06-11T07:00:00+09:00', false],
])('at %s in Tokyo, being within 22:00-07:00 is %s', (now, within) => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  expect(isWithinHours({ hours: hoursSchema.parse('22:00-07:00') }, at(now))).toBe(within);
  expect(isWithinHours({}, at(now))).toBe(true);
});

test.each([
  ['is an hour shorter in spring', 'Europe/Berlin', '22:00-07:00', '2026-03-28', '03-28T21:00', '03-29T05:00'],
  ['is an hour longer in autumn', 'Europe/Berlin', '22:00-07:00', '2026-10-24', '10-24T20:00', '10-25T06:00'],
  ['opens as the clocks skip its opening', 'Europe/Berlin', '02:30-07:00', '2026-03-28', '03-29T01:00', '03-29T05:00'],
  ['closes as the clocks skip its close', 'Europe/Berlin', '22:00-02:30', '2026-03-28', '03-28T21:00', '03-29T01:00'],
  ['that is skipped whole gives way', 'Europe/Berlin', '02:10-02:50', '2026-03-28', '03-30T00:10', '03-30T00:50'],
  ['opens once in a repeated hour', 'America/New_York', '01:30-07:00', '2026-10-31', '11-01T05:30', '11-01T12:00'],
  ['closes once in a repeated hour', 'America/New_York', '22:00-01:30', '2026-10-31', '11-01T02:00', '11-01T05:30'],
  ['opens where midnight is skipped', 'America/Havana', '00:00-06:00', '2026-03-07', '03-08T05:00', '03-08T10:00'],
])('a night %s', (_, zone, typed, day, opens, closes) => {
  vi.stubEnv('TZ', zone);
  const hours = hoursSchema.parse(typed);
  const night = nextNight(hours, new Date(`${day}T15:00`).getTime());
  expect(shown(night)).toEqual([`2026-${opens}Z`, `2026-${closes}Z`]);
  for (let now = night.opens; now < night.closes; now += 600_000)
    expect([nextNight(hours, now), lastNight(hours, now)]).toEqual([night, night]);
  for (let now = night.closes; now < night.closes + 7_200_000; now += 600_000)
    expect([isWithinHours({ hours }, now), lastNight(hours, now)]).toEqual([false, night]);
});
