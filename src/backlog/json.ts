// What the JSON formats share. People edit these files by hand, so comments and a last comma are allowed.

import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod/mini';
import { errorIn } from '../state/errors.ts';
import { parseHint } from '../state/parse-hints.ts';

export function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `firstLine` is the number of the text's first line in its file. */
export function parseJson(text: string, file: string, firstLine = 1): unknown {
  const errors: ParseError[] = [];
  const value: unknown = jsonOrNothing(text) ?? parse(text, errors, { allowTrailingComma: true });
  if (!errors[0]) return value;
  const { offset, error } = errors[0];
  const cause = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  throw errorIn(
    { file, line: firstLine + text.slice(0, offset).split('\n').length - 1 },
    `not valid JSON (${cause}). ${parseHint(text.slice(offset, offset + 3)) ?? 'Mend it, and import it again.'}`,
  );
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Text, where a number may have been typed. */
export const scalar = z.lazy(() =>
  z.pipe(
    z.union([z.string(), z.number()], { error: 'must be given, as text or a number.' }),
    z.transform((value) => String(value).trim()),
  ),
);

/** Text, or a list of points. */
export const prose = z.lazy(() =>
  z.nullish(
    z.pipe(
      z.union([z.string(), z.array(z.string())], { error: 'must be text, or a list of text.' }),
      z.transform((value) => (typeof value === 'string' ? value : value.map((point) => `- ${point}`).join('\n'))),
    ),
  ),
);

/** One id stands for a list of one. */
export const ids = z.lazy(() =>
  z.pipe(
    z.nullish(z.union([z.array(scalar), scalar], { error: 'must be a list of ids.' })),
    z.transform((value) => [value ?? []].flat().filter(Boolean)),
  ),
);
