import parse from 'parse-duration';

const PART = String.raw`\d+(?:\.\d+)?\s*(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)`;

/** Matches "90s", "1h30m" and "5 days 22 hours". The library alone would read a bare 5 as 5 ms, and misread prose. */
export const DURATION = String.raw`${PART}(?:(?:,?\s*|,?\s+and\s+)${PART})*(?![a-z])`;

const whole = new RegExp(`^${DURATION}$`, 'i');

/** Milliseconds, or undefined when the text is not a duration with its units. */
export function parseDuration(text: string): number | undefined {
  return whole.test(text.trim()) ? (parse(text.toLowerCase()) ?? undefined) : undefined;
}
