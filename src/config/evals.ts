import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import type { Directory } from '../state/directory.ts';
import { errorIn } from '../state/errors.ts';
import { SKILLS } from '../state/task.ts';
import { packageFile } from '../state/user-folders.ts';
import { type FieldPath, filledText, listOf, table, timeLimit, validate, word } from '../state/validate.ts';
import { SECOND } from '../text/time.ts';
import { readToml, tomlFiles } from './toml.ts';

const innerPath = z
  .string()
  .check(
    z.refine(
      (name) => name.split('/').every((part) => !/^\.{0,2}$|^\.git$|[\\\p{Cc}]/iu.test(part)),
      'must be a path inside the case\'s folder, such as "src/a.mjs", with no ".." or ".git".',
    ),
  );
const files = z._default(z.record(innerPath, z.string()), () => ({}));
const scalar = z.union([z.string(), z.number(), z.boolean()]);
const fact = z.union([scalar, z.array(scalar)], {
  error: 'must be text, a number, true or false, or a list of those.',
});

const caseSchema = table({
  skill: word(SKILLS),
  prompt: filledText,
  /** What the agent finds in its folder. */
  files,
  /** The files that are taken from the agent. Whatever else it changed is ignored. */
  writes: z._default(listOf(innerPath), () => []),
  /** Added only for scoring. */
  hidden: files,
  check: z.optional(filledText),
  facts: z.optional(z.record(z.string(), fact).check(z.refine((all) => Object.keys(all).length > 0, 'is empty.'))),
  /** What a review must find. */
  bugs: z.optional(z.array(table({ file: innerPath, text: filledText })).check(z.minLength(1))),
  /** Changes to the right code, each of which the written tests must catch. */
  mutants: z.optional(z.array(table({ file: innerPath, right: filledText, wrong: z.string() })).check(z.minLength(1))),
  check_timeout: z._default(timeLimit, 30 * SECOND),
  subprocesses: z._default(z.boolean(), false),
  skip: z.optional(z.boolean()),
});

export type EvalCase = z.output<typeof caseSchema> & { name: string };
export type Files = EvalCase['files'];

/** The built-in cases and the project's own, by name. A project's file replaces the whole of a built-in one. */
export function loadCases(dir: Directory): EvalCase[] {
  const all = [packageFile('agents', 'evals'), path.join(dir.root, 'evals')].flatMap(tomlFiles);
  const found = new Map(all.map(({ name, file }) => [name, file]));
  return [...found].flatMap(([name, file]) => readCase(name, file) ?? []);
}

function readCase(name: string, file: string): EvalCase | undefined {
  const { value, where } = readToml(file);
  if (value.skip === true) return undefined;
  const evalCase = { ...validate(caseSchema, value, where), name };
  const [field, message = ''] = contradiction(evalCase) ?? [];
  if (field) throw errorIn(where(field), message);
  return evalCase;
}

/** A mistake here would otherwise be saved as every provider's failure, or success. */
function contradiction(evalCase: EvalCase): [FieldPath, string] | undefined {
  const { files, writes, hidden, check, facts, bugs, mutants } = evalCase;
  if (!check && !facts && !bugs && !mutants)
    return [[], "nothing scores this case. Give it 'check', 'facts', 'bugs' or 'mutants'."];
  if (mutants && writes.length === 0)
    return [['mutants'], "'mutants' needs 'writes', which names the test file that the agent writes."];
  const lost = writes.find((name) => Object.hasOwn(hidden, name));
  if (lost) return [['writes'], `'${lost}' is in both 'writes' and 'hidden', so the agent's work would be replaced.`];
  const names = [...Object.keys(files), ...writes, ...Object.keys(hidden)];
  const clash = names.find((name) => names.some((other) => other.startsWith(`${name}/`)));
  if (clash) return [[clash], `'${clash}' is both a file and a folder.`];
  const quotes = [
    ...(bugs ?? []).map(({ file, text }) => ({ key: 'bugs', file, text, among: files })),
    ...(mutants ?? []).map(({ file, right }) => ({
      key: 'mutants',
      file,
      text: right,
      among: { ...files, ...hidden },
    })),
  ];
  for (const { key, file, text, among } of quotes) {
    if (!Object.hasOwn(among, file)) return [[key], `'${key}' names '${file}', which is not one of the case's files.`];
    const times = (among[file] ?? '').split(text).length - 1;
    if (times !== 1) return [[key], `${JSON.stringify(text)} must occur once in '${file}', not ${times} times.`];
  }
  return undefined;
}

export function writeFiles(folder: string, all: Files): void {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(all)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
}
