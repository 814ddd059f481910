import fs from 'node:fs';
import * as z from 'zod/mini';
import { parseDuration } from '../text/duration.ts';
import { oneLine } from '../text/plain.ts';
import { suggest } from '../text/suggest.ts';
import type { Source } from './errors.ts';
import { errorIn, InputError } from './errors.ts';
import { readText } from './files.ts';

export type FieldPath = readonly PropertyKey[];

/** Checks what a person wrote. The error names the file, the line and the cause. */
export function validate<T>(schema: z.ZodMiniType<T>, value: unknown, where: (field: FieldPath) => Source): T {
  const result = schema.safeParse(value, { reportInput: true, error: explain });
  if (result.success) return result.data;
  // A misspelt key comes first, since it is often why another is missing.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const field = issue?.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : (issue?.path ?? []);
  const name = field.length > 0 ? `'${field.join('.')}'` : 'the file';
  throw errorIn(where(field), `${name} ${issue?.message}`);
}

/** Reads a file that only nightq writes. One that is missing or damaged counts as absent. */
export function readRecord<T>(file: string, schema: z.ZodMiniType<T>): T | undefined {
  // One that cannot be reached, as from inside a sandbox, counts as absent too.
  if (!fs.existsSync(file)) return undefined;
  try {
    return schema.safeParse(JSON.parse(readText(file) ?? '')).data;
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof InputError) return undefined;
    throw error;
  }
}

/** A table of known keys, which suggests the right one for a misspelling. */
export function table<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  const keys = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `is not a setting here.${suggest(issue.keys[0] ?? '', keys) || ` Known: ${keys.join(', ')}.`}`
        : undefined,
  });
}

const lowerCase = z.string().check(z.trim(), z.toLowerCase());

/** One of a few words, in any letter case. */
export const word = <const Words extends readonly string[]>(words: Words) => z.pipe(lowerCase, z.enum(words));

/** A list, or a single item standing for a list of one. */
export const listOf = <T>(item: z.ZodMiniType<T, string>) =>
  z.pipe(
    z.pipe(
      z.union([z.string(), z.array(z.string())], { error: 'must be a list of text values, such as ["a", "b"].' }),
      z.transform((value) => (typeof value === 'string' ? [value] : value)),
    ),
    z.array(item),
  );

export const filledText = z.string().check(z.regex(/\S/, 'is empty.'));

const NOT_A_DURATION = 'must be a duration with its unit, such as "90s", "15m" or "2h".';

export const duration = z.pipe(
  z.string(NOT_A_DURATION).check(z.refine((text) => parseDuration(text) !== undefined, NOT_A_DURATION)),
  z.transform((text) => parseDuration(text) ?? 0),
);

export const timeLimit = duration.check(z.refine((ms) => ms > 0, 'must be longer than zero.'));

const TYPES: Record<string, string> = {
  string: 'text in quotes',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a set of named values',
  record: 'a set of named values',
};

function explain(issue: z.core.$ZodRawIssue): string {
  const found = oneLine(JSON.stringify(issue.input) ?? '', 40);
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined
        ? 'is missing.'
        : `must be ${TYPES[issue.expected] ?? issue.expected}, not ${found}.`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}, not ${found}.${suggest(String(issue.input), issue.values.map(String))}`;
    case 'too_small':
      return issue.origin === 'array' ? 'is empty.' : `must be at least ${issue.minimum}, not ${found}.`;
    case 'too_big':
      return `must be at most ${issue.maximum}, not ${found}.`;
    case 'invalid_key':
      return issue.issues[0]?.message ?? 'is not a valid name.';
    default:
      return `cannot be ${found}.`;
  }
}
