import * as z from 'zod/mini';

const changed = <T extends z.ZodMiniType>(schema: T) => z.optional(z.nullable(schema));

/** The fields of a task that `edit` changes. One that is absent stays as it is, and null removes one. */
export const editsSchema = z.lazy(() =>
  z.object({
    prompt: z.optional(z.string()),
    agent: z.optional(z.string()),
    title: changed(z.string()),
    priority: changed(z.number()),
    chain: changed(z.array(z.string())),
    after: changed(z.array(z.string())),
    at: changed(z.string()),
    hold: changed(z.boolean()),
    verify: changed(z.string()),
    review: changed(z.boolean()),
  }),
);

export type Edits = z.output<typeof editsSchema>;
