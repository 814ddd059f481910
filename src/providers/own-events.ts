import * as z from 'zod/mini';
import { PATTERN_KINDS } from '../config/settings.ts';
import type { Dialect } from './adapter.ts';

const kind = z.optional(z.enum(PATTERN_KINDS));

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string(), fragment: z.optional(z.boolean()) }),
  z.object({ type: z.literal('tool'), name: z.string(), detail: z.string() }),
  z.object({ type: z.literal('tool-result'), text: z.string(), failed: z.boolean() }),
  z.object({ type: z.literal('refused'), tool: z.string() }),
  z.object({ type: z.literal('progress') }),
  z.object({
    type: z.literal('trouble'),
    message: z.string(),
    final: z.boolean(),
    kind,
    otherwise: kind,
    resetAt: z.optional(z.number()),
  }),
  z.object({
    type: z.literal('tokens'),
    tokens: z.object({ input: z.number(), cached: z.number(), output: z.number() }),
  }),
  z.object({ type: z.literal('success'), answer: z.optional(z.string()) }),
]);

/** The log of an API attempt or an external one, which nightq itself writes: one event a line. */
export const OWN_EVENTS: Dialect = {
  event: (json) => [eventSchema.safeParse(json.value).data].filter((event) => event !== undefined),
};
