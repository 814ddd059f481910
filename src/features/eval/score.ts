import fs from 'node:fs';
import path from 'node:path';
import type { EvalCase, Files } from '../../config/evals.ts';
import { isInside, lstatOf, MB } from '../../state/files.ts';
import { oneLine } from '../../text/plain.ts';
import { lastObject, missedBug, wrongFact } from './answer.ts';
import { runCheck } from './check.ts';

/** Why the agent's answer and the files in its folder fail the case, or nothing if they pass. Throws if it cannot tell. */
export async function score(
  evalCase: EvalCase,
  answer: string,
  folder: string,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const json = lastObject(answer);
  const mistake = wrongFact(evalCase, json) ?? missedBug(evalCase, json);
  if (mistake) return mistake;

  const files = { ...evalCase.files, ...evalCase.hidden };
  for (const name of evalCase.writes) {
    const text = written(folder, name);
    if (text === undefined) return `it did not write ${name} as a plain file of at most 1 MB`;
    files[name] = text;
  }
  if (evalCase.check) {
    // On the check's first line, so that its line numbers stay true.
    const given = `Object.assign(globalThis, JSON.parse(${JSON.stringify(JSON.stringify({ answer, json: json ?? {} }))}));`;
    const failure = await runCheck(given + evalCase.check, files, evalCase, signal);
    if (failure) return failure;
  }
  return weakTests(evalCase, files, signal);
}

/** A link could point at a file that the agent itself may not read. */
function written(folder: string, name: string): string | undefined {
  const file = path.join(folder, name);
  const stats = lstatOf(file);
  return stats?.isFile() && stats.size <= MB && isInside(fs.realpathSync(folder), fs.realpathSync(file))
    ? fs.readFileSync(file, 'utf8')
    : undefined;
}

async function weakTests(evalCase: EvalCase, files: Files, signal?: AbortSignal): Promise<string | undefined> {
  if (!evalCase.mutants) return undefined;
  const script = evalCase.writes.map((name) => `await import(${JSON.stringify(`./${name}`)});`).join('');
  const failure = await runCheck(script, files, evalCase, signal);
  if (failure) return `its tests fail on the right code: ${failure}`;
  for (const { file, right, wrong } of evalCase.mutants) {
    const mutated = { ...files, [file]: (files[file] ?? '').replace(right, () => wrong) };
    if (!(await runCheck(script, mutated, evalCase, signal)))
      return `its tests still pass with "${oneLine(wrong, 60)}" in place of "${oneLine(right, 60)}"`;
  }
  return undefined;
}
