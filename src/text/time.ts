import prettyMs from 'pretty-ms';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const iso = (time: number): string => new Date(time).toISOString();

export function span(ms: number): string {
  return prettyMs(Math.max(0, ms), { unitCount: 2, secondsDecimalDigits: 0 });
}

/** A local time as people say it: "19:20" when it is near, "Dec 29 19:20" otherwise. */
export function clock(time: number | string, now = Date.now()): string {
  const date = new Date(time);
  const hours = date.toTimeString().slice(0, 5);
  if (Math.abs(date.getTime() - now) < 12 * HOUR) return hours;
  return `${date.toDateString().slice(4, 10)} ${hours}`;
}
