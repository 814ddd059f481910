import { execa } from 'execa';
import { createDemo } from '../../features/demo/create.ts';
import { FIRST_TASKS } from '../../features/demo/first-night.ts';
import { Refusal } from '../../state/errors.ts';
import { packageFile } from '../../state/user-folders.ts';
import { print, tell } from '../../terminal/print.ts';
import { shellWord } from '../../text/plain.ts';
import type { Call } from '../call.ts';
import { interruption } from '../interrupt.ts';

const EVENING_TO_MORNING = [
  ...FIRST_TASKS.map((prompt) => ['start', 'coder-agent', prompt]),
  ['run', '--wait', '--parallel', '1'],
  ['report'],
  ['merge', '--ready'],
];

export async function demo({ flags }: Call<{ console?: boolean }>): Promise<void> {
  (flags.console ? tell : print)(
    `A demo in a throwaway repository. The daemon is real. Its ${flags.console ? 'providers and its history' : 'two providers'} are scripted: no model is called.`,
  );
  const interrupted = interruption();
  const { project, env, remove } = await createDemo({ night: flags.console });
  const agents = (args: string[], stdio: 'inherit' | 'ignore', cancelSignal?: AbortSignal) =>
    execa(process.execPath, [packageFile('dist', 'cli.js'), ...args], {
      cwd: project,
      env,
      extendEnv: false,
      stdio,
      cancelSignal,
      reject: false,
    });
  try {
    if (flags.console) {
      const ran = await agents(['run'], 'ignore');
      const last = ran.failed ? ran : await agents(['console', '--port', '0'], 'inherit', interrupted);
      if (last.failed && !interrupted.aborted) throw new Refusal("The demo's console could not be started.");
      return;
    }
    for (const args of EVENING_TO_MORNING) {
      if (interrupted.aborted) throw new Refusal('The demo was interrupted.');
      print(`\n$ agents ${args.map(shellWord).join(' ')}`, 'bold');
      if ((await agents(args, 'inherit')).failed) throw new Refusal(`The demo stopped at \`agents ${args[0]}\`.`);
    }
  } finally {
    await agents(['stop', '--all'], 'ignore');
    remove();
  }
}
