import { CommanderError } from 'commander';
import { errorCode, InputError, messageOf } from '../state/errors.ts';
import { tell } from '../terminal/print.ts';
import { splitOneWord } from './one-word.ts';
import { createProgram } from './program.ts';

for (const stream of [process.stdout, process.stderr]) {
  // `agents logs … | head` closes the pipe early.
  stream.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? 0 : 1));
}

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
  for (const stream of [process.stdout, process.stderr]) await new Promise((resolve) => stream.write('', resolve));
  process.exit();
}

void main();
