// Prompts that are queued on a schedule.

import { createRequire } from 'node:module';
import type { Cron } from 'croner';
import * as z from 'zod/mini';
import { messageOf } from '../state/errors.ts';
import { DEFAULT_AGENT } from '../state/task.ts';
import { filledText, table } from '../state/validate.ts';

/** Loaded on first use, since most settings have no routine and every command reads them. */
function scheduleOf(cron: string): Cron {
  const croner: typeof import('croner') = createRequire(import.meta.url)('croner');
  // As in cron itself, each time that a list or a range names comes once, also on a night when the clocks change.
  return new croner.Cron(cron, { fixedTimeRule: 'no-wildcard', sloppyRanges: true });
}

/** The first time after `after` that the pattern names, on the local wall clock. */
export const nextTime = (cron: string, after: number): number | undefined =>
  scheduleOf(cron).nextRun(new Date(after))?.getTime();

const EXAMPLE = 'five fields (minute, hour, day, month, weekday), such as "0 23 * * sun"';

function faultOf(cron: string): string | undefined {
  // The library would take text with a colon for a single date.
  if (!/^@\w+$|^[^\s:]+(\s+[^\s:]+){4,5}$/.test(cron)) return `must have ${EXAMPLE}.`;
  try {
    return nextTime(cron, Date.now()) === undefined ? 'names a day that never comes.' : undefined;
  } catch (error) {
    return `cannot be read: ${messageOf(error).replace(/^CronPattern: |\.$/g, '')}. It takes ${EXAMPLE}.`;
  }
}

const routineSchema = table({
  name: filledText.check(z.trim()),
  cron: z.string().check(z.trim(), (context) => {
    const message = faultOf(context.value);
    if (message) context.issues.push({ code: 'custom', input: context.value, message });
  }),
  agent: z._default(filledText.check(z.trim(), z.toLowerCase()), DEFAULT_AGENT),
  prompt: filledText,
});

export type Routine = z.output<typeof routineSchema>;

export const routinesSchema = z
  .array(routineSchema, 'needs two pairs of brackets, as in [[routine]], above each routine.')
  .check((context) => {
    const names = context.value.map(({ name }) => name);
    const second = names.findIndex((name, index) => names.indexOf(name) < index);
    if (second === -1) return;
    const message = `is '${names[second]}', like an earlier routine's. Give each a name of its own.`;
    context.issues.push({ code: 'custom', input: names[second], path: [second, 'name'], message });
  });
