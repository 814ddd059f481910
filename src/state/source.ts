// Where a task came from.

import * as z from 'zod/mini';

export const sourceSchema = z.lazy(() =>
  z.discriminatedUnion('type', [
    z.object({
      type: z.literal('item'),
      file: z.string().check(z.describe('The list, from the project.')),
      item: z.string().check(z.describe('Stands for the item, wherever in the list it moves.')),
      headings: z.optional(z.array(z.string())),
      context: z.optional(z.string()).check(z.describe('What the list says to all of its items.')),
      tick: z.optional(z.boolean()).check(z.describe('The commit that lands the task ticks its box.')),
    }),
    z.object({ type: z.literal('issue'), number: z.int(), url: z.string() }),
    z.object({ type: z.literal('routine'), name: z.string(), dueAt: z.string() }),
  ]),
);

export type Source = z.output<typeof sourceSchema>;

/** Users had fields of their own by these names before nightq did. Those are kept, and mean nothing to it. */
export const sourceOf = ({ source }: { source?: unknown }): Source | undefined =>
  typeof source === 'object' ? sourceSchema.safeParse(source).data : undefined;

/** The `file` of a list that came through a pipe. */
export const PIPED = '-';

/** The item whose box is to be ticked when the task lands. */
export function boxOf(task: { source?: unknown }): { file: string; item: string } | undefined {
  const source = sourceOf(task);
  return source?.type === 'item' && source.tick ? source : undefined;
}

/** The same for every reading of one source by one agent. */
export const sourceKey = (agent: string, source: Source): string =>
  JSON.stringify([
    agent,
    source.type,
    ...(source.type === 'item' ? [source.file, source.item] : [source.type === 'issue' ? source.number : source.name]),
  ]);

export const priorityOf = ({ priority }: { priority?: unknown }): number =>
  typeof priority === 'number' ? priority : 0;
