import * as z from 'zod/mini';

/** An optional field, with its description in the published JSON Schema. */
export const field = <T extends z.ZodMiniType>(schema: T, description: string) =>
  z.optional(schema).check(z.describe(description));

export const time = z
  .string()
  .check(z.refine((text) => !Number.isNaN(Date.parse(text)), 'must be a time, such as "2026-12-25T23:00:00Z".'));
export const pid = z.int().check(z.gte(1));
export const identitySchema = z.object({ pid, start: z.string() });
export const commitSchema = z.string().check(z.regex(/^[0-9a-f]{40,64}$/, 'must be a full commit id.'));

/** The type of a group of fields. Each group is a function, since building them all would slow a command that reads no task. */
export type FieldsOf<Group extends () => z.core.$ZodShape> = z.output<z.ZodMiniObject<ReturnType<Group>>>;
