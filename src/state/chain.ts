import * as z from 'zod/mini';
import { listOf } from './validate.ts';

/** One place in a chain: `claude`, or `claude:opus`. */
export interface Entry {
  provider: string;
  model?: string;
}

export function parseEntry(text: string): Entry {
  const [provider = '', ...model] = text.trim().split(':');
  return { provider: provider.trim().toLowerCase(), model: model.join(':').trim() || undefined };
}

export const entryName = ({ provider, model }: Entry): string => (model ? `${provider}:${model}` : provider);

/** A list of entries, or one text with commas, as `--chain` takes it. */
export const chainSchema = z.pipe(
  z.pipe(
    listOf(z.string()),
    z.transform((items) =>
      items
        .flatMap((item) => item.split(','))
        .filter((item) => item.trim())
        .map((item) => entryName(parseEntry(item))),
    ),
  ),
  z.array(z.string()).check(z.minLength(1)),
);

/** Names become file names and chain entries. */
export const providerName = z
  .string()
  .check(z.toLowerCase(), z.regex(/^[a-z0-9][\w.-]*$/, 'must be made of letters, digits, - and _.'));
