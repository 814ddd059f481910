import os from 'node:os';
import { type EvalResult, evaluate as runCases } from '../../features/eval/evaluate.ts';
import { SKILLS } from '../../state/task.ts';
import { print, printJson, printPainted, tell } from '../../terminal/print.ts';
import { table } from '../../terminal/table.ts';
import type { Call } from '../call.ts';

const STYLES = { passed: 'green', failed: 'red', 'not run': 'yellow' } as const;

export async function evaluate({ dir, args, flags }: Call<{ skill?: string }>): Promise<void> {
  const interrupt = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(name, () => {
      tell('\nCancelling the cases that are left.');
      process.exitCode = 128 + os.constants.signals[name];
      interrupt.abort();
    });
  }
  const results = await runCases(dir, {
    providers: args,
    skill: flags.skill,
    signal: interrupt.signal,
    onEvent: (event) => tell(event.message, event.type === 'case' ? STYLES[event.case.result] : undefined),
  });
  if (results.some(({ cases }) => cases.some(({ result }) => result === 'not run'))) process.exitCode ??= 1;
  if (flags.json) return printJson(results);
  const skills = SKILLS.filter((skill) => results.some(({ scores }) => scores[skill]));
  const rows = results.map((result) => ({
    cells: [result.name, ...skills.map((skill) => scoreText(result.scores[skill]))],
    notes: notes(result),
  }));
  printPainted(await table(['Provider', ...skills], rows));
  print('\nCases passed, of those that were scored.', 'dim');
}

const scoreText = (score: EvalResult['scores']['code']): string =>
  score?.cases ? `${score.passed}/${score.cases}` : 'not run';

function notes({ saved, cases }: EvalResult): (string | false)[] {
  const left = cases.filter(({ result }) => result === 'not run');
  return [
    left.length > 0 && `${left.length} of ${cases.length} not run: ${left[0]?.reason}`,
    !saved && "Not saved, since this is not the provider's own model.",
  ];
}
