// Which of a project's git remotes to use, and where each one is.

import type { Git } from '../git/git.ts';
import { HostError, type Remotes } from './forge.ts';

export interface Address {
  /** Without a port. For SSH it may be an alias from the user's own settings. */
  host: string;
  /** As in `owner/name`, or `group/subgroup/name`. */
  path: string;
  ssh: boolean;
}

/** The repositories behind the remotes, by their paths on one host. */
export interface Repositories {
  remotes: Remotes;
  push: string;
  target: string;
}

/** Nothing for a folder on this machine, or anything else that no code host serves. */
export function parseAddress(url: string): Address | undefined {
  const [, scheme = 'ssh', host = '', rest = ''] =
    /^(https?|git|ssh|git\+ssh|ssh\+git):\/\/(?:[^/]*@)?([^/:]+)(?::\d*)?\/(.*)$/i.exec(url) ??
    /^()(?:[^/:]*@)?([^/:]+):(?!\/\/)(.*)$/.exec(url) ??
    [];
  const path = rest.replace(/^\/+|\/+$/g, '').replace(/\.git$/, '');
  if (!/^\w[\w.-]*$/.test(host) || !/^[\w.+-]+(?:\/[\w.+-]+)+$/.test(path) || /(?:^|\/)\.\.?(?:\/|$)/.test(path))
    return undefined;
  return { host, path, ssh: scheme === '' || /ssh/i.test(scheme) };
}

async function settings(git: Git, pattern: string): Promise<[string, string][]> {
  const entries = await git.list(['config', '-z', '--get-regexp', pattern], { allow: [1] });
  return entries.map((entry) => {
    const [key = '', value = ''] = entry.split('\n');
    return [key, value];
  });
}

/** The remote to push to, and those that may take the pull requests, the likeliest first. */
export async function chooseRemotes(git: Git): Promise<{ push: string; targets: string[] }> {
  const all = await settings(git, '^remote\\.');
  const having = (key: RegExp, wanted?: string): string[] =>
    all.flatMap(([name, value]) => (wanted && value !== wanted ? [] : (key.exec(name)?.[1] ?? [])));
  const names = [...new Set(having(/^remote\.(.+)\.url$/))];
  if (names.length === 0)
    throw new HostError('missing', 'This project has no git remote. Add one with `git remote add origin <url>`.');
  const usual = names.length === 1 ? names[0] : 'origin';
  const push = all.findLast(([key]) => key === 'remote.pushdefault')?.[1] ?? usual;
  if (!push || !names.includes(push))
    throw new HostError(
      'missing',
      `No remote is named ${push}. Choose one of ${names.join(', ')} with \`git config remote.pushDefault <name>\`.`,
    );
  // `gh repo set-default` leaves this mark, and so does glab when it has asked.
  const chosen = having(/^remote\.(.+)\.(?:gh|glab)-resolved$/, 'base');
  return {
    push,
    targets: [...new Set([...chosen, 'upstream', 'origin', push])].filter((name) => names.includes(name)),
  };
}

/** As git would reach it, and then as it is written: `insteadOf` may stand for the host, or lead away to a mirror. */
export async function addressesOf(git: Git, remote: string, use: 'push' | 'fetch'): Promise<Address[]> {
  const written = async (key: string): Promise<string | undefined> =>
    (await git.list(['config', '-z', '--get-all', `remote.${remote}.${key}`], { allow: [1] }))[0];
  const urls = [
    await git.text(['remote', 'get-url', ...(use === 'push' ? ['--push'] : []), '--', remote]),
    (use === 'push' && (await written('pushurl'))) || (await written('url')) || '',
  ];
  return [...new Set(urls)].flatMap((url) => parseAddress(url) ?? []);
}

export function notAFork({ remotes, push, target }: Repositories): HostError {
  return new HostError(
    'refused',
    `${push} is not a fork of ${target}, so its branches cannot be proposed there. To keep issues and pull requests in ${push}, run \`git config remote.${remotes.push}.gh-resolved base\`.`,
  );
}
