import { InputError } from '../../state/errors.ts';
import { print, printJson } from '../../terminal/print.ts';
import { classify as classifyOutput } from '../../views/classify.ts';
import type { Call } from '../call.ts';

export async function classify({
  args: [provider = ''],
  flags,
}: Call<{ stdout?: string; stderr?: string; exitCode: string; now?: string }>): Promise<void> {
  if (!/^-?\d+$/.test(flags.exitCode))
    throw new InputError(`--exit-code needs a whole number, not '${flags.exitCode}'.`);
  const now = flags.now === undefined ? undefined : Date.parse(flags.now);
  if (Number.isNaN(now)) throw new InputError(`--now needs a time such as 2026-12-25T18:00:00Z, not '${flags.now}'.`);
  const result = await classifyOutput(provider, { ...flags, exitCode: Number(flags.exitCode), now });
  if (flags.json) return printJson(result);
  print(
    `${result.kind}${result.model ? ` (${result.model} only)` : ''}${result.resetAt ? `, resets at ${result.resetAt}` : ''}`,
  );
  if (result.reason) print(result.reason, 'dim');
}
