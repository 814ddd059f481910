import { execa } from 'execa';
import { createDemo } from '../../library/demo.ts';
import { Refusal } from '../../state/errors.ts';
import { packageFile } from '../../state/places.ts';
import { shellWord } from '../../text/plain.ts';
import { print } from '../terminal.ts';

export async function demo(): Promise<void> {
  print('A demo in a throwaway repository. The daemon is real. Its two providers are scripted: no model is called.');
  const { project, env, remove } = await createDemo();
  const agents = (args: string[], stdio: 'inherit' | 'ignore') =>
    execa(process.execPath, [packageFile('dist', 'cli.js'), ...args], {
      cwd: project,
      env,
      extendEnv: false,
      stdio,
      reject: false,
    });
  let interrupted = false;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      interrupted = true;
    });
  }
  try {
    for (const args of [
      ['start', 'coder-agent', 'add CSV export, with tests'],
      ['run', '--wait'],
      ['diff', 'task', '--stat'],
      ['report'],
    ]) {
      if (interrupted) throw new Refusal('The demo was interrupted.');
      print(`\n$ agents ${args.map(shellWord).join(' ')}`, 'bold');
      if ((await agents(args, 'inherit')).failed) throw new Refusal(`The demo stopped at \`agents ${args[0]}\`.`);
    }
  } finally {
    await agents(['stop', '--all'], 'ignore');
    remove();
  }
}
