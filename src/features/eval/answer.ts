// Judges what an agent said. Each function returns what is wrong with the answer, or nothing.

import * as z from 'zod/mini';
import type { EvalCase } from '../../config/evals.ts';
import { count } from '../../text/amounts.ts';
import { type Fields, objectsIn } from '../../text/json-in-prose.ts';
import { oneLine } from '../../text/plain.ts';

/** The last JSON object in an answer, fenced or among prose. Only one counts, so that it cannot hedge. */
export const lastObject = (answer: string): Fields | undefined =>
  [...objectsIn(answer)].findLast(({ value }) => value)?.value;

/** Letter case, the order of a list and quotes around a number are not what is being tested. */
function canonical(value: unknown): string {
  if (Array.isArray(value)) return JSON.stringify(value.map(canonical).sort());
  return (typeof value === 'string' ? value : (JSON.stringify(value) ?? '')).trim().toLowerCase();
}

export function wrongFact({ facts }: EvalCase, json: Fields | undefined): string | undefined {
  if (!facts) return undefined;
  if (!json) return 'its answer holds no JSON object';
  const [key] = Object.entries(facts).find(([name, value]) => canonical(json[name]) !== canonical(value)) ?? [];
  if (key === undefined) return undefined;
  return key in json ? `'${key}' is not ${oneLine(JSON.stringify(json[key]), 80)}` : `it left out '${key}'`;
}

export const FINDINGS_FORMAT =
  'End your answer with one JSON object: {"findings": [{"file": "<path>", "line": <number>, "problem": "<what goes wrong>"}]}. Give the line on which each mistake is. List only what makes the code behave wrongly: a review with more than one false finding fails.';

const findingsSchema = z.object({ findings: z.array(z.object({ file: z.string(), line: z.coerce.number() })) });

export function missedBug({ bugs, files }: EvalCase, json: Fields | undefined): string | undefined {
  if (!bugs) return undefined;
  const findings = findingsSchema.safeParse(json).data?.findings;
  if (!findings) return 'its answer holds no list of findings';
  const places = bugs.map(({ file, text }) => {
    const first = (files[file]?.split(text)[0] ?? '').split('\n').length;
    const last = first + text.trimEnd().split('\n').length - 1;
    // A neighbouring line is often as fair a place to point at.
    const hits = findings.filter(
      (found) => `/${found.file}`.endsWith(`/${file}`) && found.line >= first - 1 && found.line <= last + 1,
    );
    return { name: `${file}:${first}`, hits };
  });
  const missed = places.find(({ hits }) => hits.length === 0);
  if (missed) return `it missed the bug at ${missed.name}`;
  const invented = findings.length - new Set(places.flatMap(({ hits }) => hits)).size;
  return invented > 1 ? `it made ${count(invented, 'false finding')}` : undefined;
}
