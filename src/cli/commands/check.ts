import type { Finding } from '../../operations/check.ts';
import { check as rehearse } from '../../operations/check.ts';
import { indent, paint, print, printJson, printPainted } from '../../terminal/print.ts';
import { wrap } from '../../terminal/table.ts';
import { count } from '../../text/amounts.ts';
import type { Call } from '../call.ts';

const STYLES = { ok: 'green', warning: 'yellow', problem: 'red' } as const;

export async function check({ dir, flags }: Call): Promise<void> {
  const findings: Finding[] = [];
  for await (const finding of rehearse(dir)) {
    findings.push(finding);
    if (flags.json) continue;
    const { name, result, message, output } = finding;
    const [first = '', ...rest] = wrap(message, 20);
    printPainted([`${paint(result.padEnd(9), STYLES[result])}${name.padEnd(11)}${first.trimStart()}`, ...rest]);
    if (output) print(`\n${indent(output)}\n`, 'dim');
  }
  const problems = findings.filter(({ result }) => result === 'problem').length;
  if (flags.json) printJson({ ok: problems === 0, findings });
  else print(problems === 0 ? '\nReady for the night.' : `\n${count(problems, 'problem')} to mend before the night.`);
  if (problems > 0) process.exitCode = 1;
}
