import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { which } from '../../src/process/which.ts';
import { createRepository, plan } from '../support/branches.ts';
import { isRunning, until } from '../support/project.ts';

/** Shell that runs `window <name>` in a new window of the one server, starting that if need be. */
const OPEN = {
  tmux: (name) => `tmux new-session -d window ${name}`,
  screen: (name) =>
    name === 'agent'
      ? 'screen -dmS shared window agent'
      : 'screen -S shared -X chdir "$PWD"; screen -S shared -X screen window user',
};

test.each(Object.keys(OPEN))(
  "a %s server that an agent started loses the agent's window, and keeps the user's",
  async (program) => {
    const p = createRepository({ settings: { verify: 'suite' } });
    p.program('suite', 'mark verifying; pause verify');
    fs.symlinkSync(which(program), `${p.bin}/${program}`);
    Object.assign(p.env, { TMUX_TMPDIR: p.env.TMPDIR, SCREENDIR: `${p.root}/screen`, SHELL: '/bin/sh' });
    p.program('window', '(pause close & mark "$1" $!); mark "$1" $$; pause close');
    const openAsUser = () => execFileSync('sh', ['-c', OPEN[program]('user')], { cwd: p.path, env: p.env });
    plan(p, { t: `${OPEN[program]('agent')}; pause work; touch x` });
    try {
      await p.ok('run');
      const agents = await p.marked('agent', 2);
      openAsUser();
      await p.marked('user', 2);
      p.release('work');
      await p.marked('verifying');
      expect(agents.filter(isRunning)).toEqual([]);

      // A window opened during a later attempt is younger than that attempt, and its server is not.
      openAsUser();
      const users = await p.marked('user', 4);
      p.release('verify');
      await p.reaches('t', 'complete');
      expect(users.filter(isRunning)).toEqual(users);
    } finally {
      p.release('close');
    }
    await until(() => p.processes().length === 1);
  },
);
