// From a project's remotes to its code host. This asks git and the CLIs' own settings, and never the network.

import type { Git } from '../git/git.ts';
import { ownEnvironment } from '../process/environment.ts';
import { HOST_TOKENS } from '../process/host-tokens.ts';
import { MINUTE } from '../text/time.ts';
import { Api } from './api.ts';
import { INSTALL, isInstalled, loginCommand, type Program, requireProgram, run, type Setting } from './cli.ts';
import { type Forge, HostError } from './forge.ts';
import { GitHub } from './github.ts';
import { GitLab } from './gitlab.ts';
import { type Address, addressesOf, chooseRemotes } from './remotes.ts';

interface Place {
  program: Program;
  host: string;
  path: string;
}

const FORGES = { gh: GitHub, glab: GitLab };

/** `env` is the whole environment of the CLI, and `timeLimit` is for each call of it. */
export async function findForge(git: Git, env = ownEnvironment(), timeLimit = MINUTE): Promise<Forge> {
  const setting = { cwd: git.cwd, env, timeLimit };
  const locate = locator(setting);
  const { push, targets } = await chooseRemotes(git);
  const addresses = await addressesOf(git, push, 'push');
  const from = await locate(addresses);
  if (!from) throw unknownHost(push, addresses, setting);
  const { program, host } = from;
  requireProgram(program, host, setting);
  const forge = (target: string, { path }: Place): Forge =>
    new FORGES[program](new Api(program, host, setting), { remotes: { push, target }, push: from.path, target: path });
  for (const target of targets) {
    const to = await locate(await addressesOf(git, target, 'fetch'));
    // No pull request can cross from one host to another.
    if (to?.host === host) return forge(target, to);
  }
  return forge(push, from);
}

/** Gives the first of some addresses that is on a known host. */
function locator(setting: Setting): (addresses: Address[]) => Promise<Place | undefined> {
  const programs = new Map<string, Program | undefined>();
  const at = async (name: string, { path, ssh }: Address): Promise<Place | undefined> => {
    const host = name.toLowerCase().replace(/^(?:www|ssh|altssh)\.(?=git(?:hub|lab)\.com$)/, '');
    if (!programs.has(host)) programs.set(host, await programFor(host, setting));
    const program = programs.get(host);
    if (!program) return undefined;
    return { program, host, path: program === 'glab' && !ssh ? await belowSubfolder(host, path, setting) : path };
  };
  return async (addresses) => {
    for (const address of addresses) {
      const place =
        (await at(address.host, address)) ??
        (address.ssh ? await at(await behindAlias(address.host, setting), address) : undefined);
      if (place) return place;
    }
    return undefined;
  };
}

/** A name proves nothing, and the CLIs send a token from the environment to any host that they are given. */
async function programFor(host: string, setting: Setting): Promise<Program | undefined> {
  const { env } = setting;
  const isNamed = (value = ''): boolean => value.toLowerCase().replace(/^https?:\/\/|[:/].*$/g, '') === host;
  if (host === 'github.com' || host.endsWith('.ghe.com') || isNamed(env.GH_HOST)) return 'gh';
  if (host === 'gitlab.com' || [env.GITLAB_HOST, env.GITLAB_URI, env.GL_HOST].some(isNamed)) return 'glab';
  const stored = { ...setting, env: { ...env, ...Object.fromEntries(HOST_TOKENS.map((name) => [name, undefined])) } };
  const [gh, glab] = await Promise.all([
    ask('gh', ['auth', 'token', '--hostname', host], stored),
    ask('glab', ['config', 'get', 'token', '--host', host], stored),
  ]);
  if (gh) return 'gh';
  return glab ? 'glab' : undefined;
}

/** Nothing from a program that is absent or has no answer. */
async function ask(program: string, args: string[], setting: Setting): Promise<string> {
  if (!isInstalled(program, setting)) return '';
  const { end, stdout, stderr } = await run(program, args, setting);
  // A locked keyring, for one. It is no proof that the login is missing.
  if (typeof end !== 'number')
    throw new HostError('down', `\`${program} ${args.join(' ')}\` gave no answer (${stderr}).`);
  return end === 0 ? stdout.trim() : '';
}

/** People with two accounts give the host a second name in their SSH settings. */
async function behindAlias(alias: string, setting: Setting): Promise<string> {
  return /^hostname (\w[\w.-]*)$/m.exec(await ask('ssh', ['-G', alias], setting))?.[1] ?? alias;
}

/** A GitLab may be served from a folder of its host, which is no part of a project's path. */
async function belowSubfolder(host: string, path: string, setting: Setting): Promise<string> {
  if (host === 'gitlab.com' || path.split('/').length < 3) return path;
  const folder = (await ask('glab', ['config', 'get', 'subfolder', '--host', host], setting)).replace(/^\/|\/$/g, '');
  return folder && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;
}

/** It never quotes the URL, which may hold a password. */
function unknownHost(remote: string, [address]: Address[], setting: Setting): HostError {
  if (!address)
    return new HostError(
      'missing',
      `The remote ${remote} is not a repository on GitHub or GitLab. Point it at one with \`git remote set-url ${remote} <url>\`, or choose another with \`git config remote.pushDefault <name>\`.`,
    );
  const { host } = address;
  const step = (program: Program): string =>
    `${isInstalled(program, setting) ? '' : `install ${INSTALL[program]}, and `}run ${loginCommand(program, host)}`;
  return new HostError(
    isInstalled('gh', setting) || isInstalled('glab', setting) ? 'login' : 'missing',
    `The remote ${remote} is on ${host}, to which neither gh nor glab is logged in. If it is a GitHub, ${step('gh')}. If it is a GitLab, ${step('glab')}. No other code host is supported.`,
  );
}
