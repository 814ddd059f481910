// The wizard's prompts. Everything shown passes through `plain`, since some of it comes from files.
import * as clack from '@clack/prompts';
import type { Draft } from '../features/setup/edit-settings.ts';
import { InputError } from '../state/errors.ts';
import { wrap } from '../terminal/table.ts';
import { plain } from '../text/plain.ts';

/** The user pressed Ctrl-C or Escape. */
export class Abandoned extends Error {}

function answered<T>(answer: T | typeof clack.CANCEL_SYMBOL): T {
  if (clack.isCancel(answer)) throw new Abandoned();
  return answer as T;
}

/** Within the guide line that clack draws down the left. */
const fitted = (text: string): string =>
  text
    .split('\n')
    .flatMap((line) =>
      line.length + 4 > process.stdout.columns ? wrap(line, 4).map((part) => part.trim()) : plain(line),
    )
    .join('\n');

export const inform = (text: string): void => clack.log.info(fitted(text));
export const caution = (text: string): void => clack.log.warn(fitted(text));

export const agree = async (message: string, initialValue: boolean): Promise<boolean> =>
  answered(await clack.confirm({ message: plain(message), initialValue }));

export async function pick<T extends string>(message: string, labels: Record<T, string>, initial: T): Promise<T> {
  const options = Object.entries<string>(labels).map(([value, label]) => ({ value, label }));
  return answered(await clack.select<string>({ message, options, initialValue: initial })) as T;
}

/** Asks until `change` accepts the answer. One that is left as it was changes nothing. */
export async function askFor(
  draft: Draft,
  message: string,
  { current = '', placeholder }: { current?: string; placeholder: string },
  change: (answer: string) => Draft,
): Promise<Draft> {
  const initialValue = plain(current);
  const apply = (answer = ''): Draft => (answer.trim() === initialValue.trim() ? draft : change(answer.trim()));
  const validate = (answer?: string): string | undefined => {
    try {
      apply(answer);
      return undefined;
    } catch (error) {
      if (error instanceof InputError) return fitted(error.message.replace('Not changed: ', ''));
      throw error;
    }
  };
  // An empty answer stays on the screen as what it means.
  const defaultValue = `(${plain(placeholder)})`;
  const answer = answered(
    await clack.text({ message, initialValue, placeholder: defaultValue, defaultValue, validate }),
  );
  return apply(answer === defaultValue ? '' : answer);
}
