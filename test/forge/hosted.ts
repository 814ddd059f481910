// A throwaway project whose remote is on a mock host, with the real gh or glab logged in to it.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { findForge } from '../../src/forge/find.ts';
import { Git } from '../../src/git/git.ts';
import { which } from '../../src/process/which.ts';
import { createNight } from '../support/batch.ts';
import { github } from './mock/github.ts';
import { gitlab } from './mock/gitlab.ts';
import { startHost } from './mock/server.ts';

export const HOSTS = ['github', 'gitlab'];

/** Left to themselves, both CLIs call their makers. */
const QUIET = {
  GH_NO_UPDATE_NOTIFIER: '1',
  GH_TELEMETRY: 'false',
  GLAB_CHECK_UPDATE: 'false',
  GLAB_SEND_TELEMETRY: 'false',
};

/**
 * Takes the options of `createNight`, and gives its project with `main` pushed. With `fork`, origin is the user's fork of
 * upstream, to which they cannot push. Without `login`, the CLI has never been logged in.
 *
 * On the result, `host` is the handle in mock/host.ts, `cli` runs the real CLI, and `forge` is nightq's own adapter.
 */
export async function createHosted(name, { fork = false, login = true, ...options } = {}) {
  const outward = Object.entries(os.networkInterfaces()).find(([, all]) => all.some(({ internal }) => !internal));
  if (outward) throw new Error(`The real CLIs could reach a network through ${outward[0]}. Use npm run test:forge.`);

  const api = { github, gitlab }[name];
  const { program } = api;
  const p = createNight(options);
  const host = await startHost(api, path.join(p.root, 'host'));
  fs.symlinkSync(which(program), path.join(p.bin, program));
  Object.assign(p.env, QUIET, { SSL_CERT_FILE: host.certificate });
  // Without this they would look for the developer's own keyring.
  p.env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${p.root}/no-bus`;

  // The mock runs in this process, and could not answer a git that this process waits for.
  const git = p.git.bind(p);
  const direct = ['-c', `url.${p.root}/host/.insteadOf=${host.url}/`];
  const cli = (args, more) => execa(program, args, { cwd: p.path, env: p.env, extendEnv: false, input: '', ...more });
  Object.assign(p, {
    host,
    git: (...args) => git(...direct, ...args),
    cli: (args, more) => cli(args, { reject: false, all: true, ...more }),
    forge: (env, timeLimit) => findForge(new Git(p.path, p.env), { ...p.env, ...env }, timeLimit),
  });

  fs.appendFileSync(
    path.join(p.home, '.gitconfig'),
    `[http]\nsslCAInfo = ${host.certificate}\n[credential "${host.url}"]\nhelper = !${program} auth git-credential\n`,
  );
  const addRemote = (remote, { name: repository }) => {
    p.git('remote', 'add', remote, `${host.url}/${repository}.git`);
    p.git('push', '--quiet', '--set-upstream', remote, 'main');
  };
  if (fork) {
    addRemote('upstream', host.target);
    host.origin = host.addRepository('me/project', host.target);
    host.roles.me = undefined;
  }
  addRemote('origin', host.origin);

  const flag = { gh: '--with-token', glab: '--stdin' }[program];
  if (login) await cli(['auth', 'login', '--hostname', host.address, flag], { input: host.token });
  // A login by token leaves the name out, and glab's helper for git needs it.
  if (login && program === 'glab') await cli(['config', 'set', 'user', 'me', '--host', host.address]);
  host.requests.length = 0;
  return p;
}
