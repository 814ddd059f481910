import { CommanderError } from 'commander';
import { InputError, messageOf } from '../state/errors.ts';
import { flush, openStreams } from '../terminal/output.ts';
import { tell } from '../terminal/print.ts';
import { splitOneWord } from './one-word.ts';
import { createProgram } from './program.ts';

// `start` is the command that scripts call in a loop, and no library prints for it.
if (process.argv[2] !== 'start') openStreams();

async function main(): Promise<void> {
  try {
    await createProgram(process.argv[2]).parseAsync(splitOneWord(process.argv.slice(2)), { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else {
      tell(process.env.AGENTS_DEBUG && error instanceof Error ? String(error.stack) : messageOf(error), 'red');
      process.exitCode = error instanceof InputError ? 2 : 1;
    }
  }

  // A daemon, a supervisor or a hook that this command started must not keep it alive.
  await flush();
  process.exit();
}

void main();
