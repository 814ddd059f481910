import { casual } from 'chrono-node/en';
import { DateTime, FixedOffsetZone, IANAZone, Info, SystemZone, type Zone } from 'luxon';
import { DURATION, parseDuration } from '../../text/duration.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../text/time.ts';

/** The words that introduce a time of return. A time without one is more likely a log's own stamp. */
const CUE = String.raw`\b(?:resets?|resetting|try\w*|retry\w*|wait|again|until|till|back|available|resumes?|renews?|refresh(?:es)?|refills?|replenish\w*|restored|regain|returns?|unlocks?|lifts?|cool-?down|next|reopens?|rolls over|more|continue|starts?|begins?|ends?|expires?|clears?|frees? up|recovers?|wird am|redefinid\w+|restablec\w+|réinitialis\w+|ETA)\b|将[在于]`;

/** A time that has passed by no more than this means "soon", not tomorrow. */
const JUST_PASSED = 30 * MINUTE;

/** When a message says that the provider will be back. Times with no zone are in this process's. */
export function resetTime(message: string, now: number): number | undefined {
  const text = message.replace(/https?:\/\/\S+/g, ' ').replace(/\\+n|\s+/g, ' ');
  const time = fromField(text, now) ?? fromProse(text, now);
  // Further off than any allowance lasts, it is a misreading that would rest a provider for good.
  return time !== undefined && Math.abs(time - now) < 45 * DAY ? Math.round(time) : undefined;
}

function fromField(text: string, now: number): number | undefined {
  const epoch = text.match(/(?:\||reset\w*(?: at)?\W{1,6})(\d{13}|\d{10})\b/i)?.[1];
  if (epoch) return Number(epoch) * (epoch.length === 10 ? SECOND : 1);
  const seconds = text.match(
    /(?:retry[-_]?after(?:_?seconds)?|resets?_?(?:in|after)_?seconds)[\\"']*\s*[:=][\s\\"']*([\d.]+)(?![\d.]*\s?[a-z:-])/i,
  )?.[1];
  return seconds ? now + Number(seconds) * SECOND : undefined;
}

const NUMBERS: Record<string, number> = {
  a: 1,
  an: 1,
  one: 1,
  two: 2,
  three: 3,
  four: 4,
  five: 5,
  six: 6,
  ten: 10,
  twelve: 12,
};

const LANGUAGES = ['en', 'de', 'es', 'fr', 'it', 'nl', 'pl', 'pt', 'ru', 'sv', 'tr'];

/** Codex prints dates as the user's system does, as in "10 de jul. de 2026". */
function inEnglish(text: string): string {
  const isoDate = (year: string, month: string | number, day: string): string =>
    [year, month, day].map((part) => String(part).padStart(2, '0')).join('-');
  return text
    .replace(
      /\b(\d\d?)\.? (?:de )?(\p{L}{3,})\.? (?:de )?(\d{4})(?:,| à| um| г\.,)?/gu,
      (whole, day: string, name: string, year: string) => {
        const isIt = (month: string): boolean => month.toLowerCase().startsWith(name.toLowerCase());
        const month = LANGUAGES.map((locale) => Info.monthsFormat('long', { locale }).findIndex(isIt)).find(
          (index) => index >= 0,
        );
        return month === undefined ? whole : isoDate(year, month + 1, day);
      },
    )
    .replace(/\b(\d\d?)\.(\d\d?)\.(\d{4})(?:,| um)?/g, (_, day: string, month: string, year: string) =>
      isoDate(year, month, day),
    )
    .replace(
      /\b(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일] ?/g,
      (_, year: string, month: string, day: string) => `${isoDate(year, month, day)} `,
    );
}

function fromProse(text: string, now: number): number | undefined {
  const prose = inEnglish(text)
    .replace(/\b(reset|retry)_?(?:delay|at|after|time|in)\w*/gi, '$1 in')
    .replace(/(?<=[a-z])Reset(?:Delay|Time\w*)/g, ' reset in')
    .replace(/\(s\)/g, 's')
    .replace(
      /\b([a-z]+) (?=(?:second|minute|hour|day|week)s?\b)/gi,
      (words, word: string) => `${NUMBERS[word.toLowerCase()] ?? words.trim()} `,
    );
  const left = parseDuration(prose.match(TIME_LEFT)?.[1] ?? '');
  if (left !== undefined) return now + left;
  for (const cue of prose.matchAll(new RegExp(CUE, 'gi'))) {
    const clause = prose.slice(cue.index, cue.index + 120).split(/(?<![ap]\.m|\b[A-Z][a-z]{2})\. (?=[A-Z])/)[0] ?? '';
    const time = afterWait(clause, now) ?? atTime(clause, now);
    if (time !== undefined) return time;
  }
  return undefined;
}

const TIME_LEFT = new RegExp(String.raw`\b(${DURATION}) (?:until|till|to go|to reset|left|remaining|from now)\b`, 'i');

const WAIT = new RegExp(
  String.raw`(?:\b(?:in|after|for|within)|^\w+)[\s:~≈"'\\]+(?:(?:about|approximately|roughly|around|another|under)\s+)?(?:(${DURATION})|(\d+):(\d\d):(\d\d)\b(?!\s*(?:[AP]M|UTC)))`,
  'i',
);

function afterWait(clause: string, now: number): number | undefined {
  const [, words, hours, minutes, seconds] = clause.match(WAIT) ?? [];
  if (hours && /\bin\b/.test(clause))
    return now + Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND;
  const wait = words ? parseDuration(words) : undefined;
  return wait === undefined ? undefined : now + wait;
}

/** Zones that people name without saying whether it is summer there. */
const REGIONS: [RegExp, string][] = [
  [/\b(?:Pacific(?: Time)?(?!\/)|PT)\b/, 'America/Los_Angeles'],
  [/\b(?:Eastern(?: Time)?|ET)\b/, 'America/New_York'],
  [/\b(?:Central Time|CT)\b/, 'America/Chicago'],
];

/** chrono reads offsets and abbreviations but not named zones, so it reads the wall-clock time and luxon places it. */
function atTime(clause: string, now: number): number | undefined {
  const named = clause.match(/\b[A-Z][A-Za-z]+(?:\/[A-Z][\w+-]+)+/)?.[0];
  const zoneName =
    named && IANAZone.isValidZone(named) ? named : REGIONS.find(([pattern]) => pattern.test(clause))?.[1];
  let zone: Zone = zoneName ? IANAZone.create(zoneName) : SystemZone.instance;
  const year = DateTime.fromMillis(now, { zone }).year;
  const bare = clause.match(/(?<![\d-])\d\d-\d\d(?= \d\d:)/)?.[0];
  const text = clause.replace(named ?? /$^/, '').replace(bare ?? /$^/, `${year}-${bare}`);
  const parsed = casual
    .parse(text, { instant: new Date(now), timezone: zone.offset(now) })
    .find(
      ({ index, text: found }) =>
        index < 50 && !/^(?:now|today|this|in|for|within|after \d+ [a-z]{3})\b|^(?:may|sat|sun|second)$/i.test(found),
    )?.start;
  if (!parsed) return undefined;
  if (!zoneName && parsed.isCertain('timezoneOffset'))
    zone = FixedOffsetZone.instance(parsed.get('timezoneOffset') ?? 0);

  const part = (unit: 'year' | 'month' | 'day' | 'hour' | 'minute' | 'second' | 'weekday'): number =>
    parsed.get(unit) ?? 0;
  const hasDate = parsed.isCertain('day');
  const hasTime = parsed.isCertain('hour');
  const hasWeekday = parsed.isCertain('weekday');
  // "Tomorrow" alone does not say in whose zone.
  if (!hasTime && !hasWeekday && (!hasDate || /tomorrow/i.test(clause))) return undefined;
  const time = {
    hour: hasTime ? part('hour') : 0,
    minute: hasTime ? part('minute') : 0,
    second: hasTime ? part('second') : 0,
    millisecond: 0,
  };
  const today = DateTime.fromMillis(now, { zone });
  const isAhead = (candidate: DateTime): boolean => candidate.toMillis() >= now - JUST_PASSED;
  if (hasDate && !/midnight/i.test(clause.replace(/\d.*midnight|midnight.*\d|tomorrow.*|.*tomorrow/, ''))) {
    const date = DateTime.fromObject({ year: part('year'), month: part('month'), day: part('day'), ...time }, { zone });
    // With no year printed, early January is ahead of late December.
    const rolled = bare && date.toMillis() < now - 180 * DAY ? date.plus({ years: 1 }) : date;
    return rolled.isValid ? rolled.toMillis() : undefined;
  }
  const days = [-1, 0, 1, 2, 3, 4, 5, 6, 7].map((offset) => today.plus({ days: offset }).set(time));
  return days.find((day) => isAhead(day) && (!hasWeekday || day.weekday % 7 === part('weekday')))?.toMillis();
}
