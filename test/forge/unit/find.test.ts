// Which host, repositories and remotes a project has. A script stands in for each CLI, so nothing here reaches a network.
import { expect, test } from 'vitest';
import { findForge } from '../../../src/forge/find.ts';
import { parseAddress } from '../../../src/forge/remotes.ts';
import { Git } from '../../../src/git/git.ts';
import { createProject } from '../../support/project.ts';

/** It has a login for one host of its own, and notes which repository is asked for. */
const cli = (host) => `case "$*" in
  api*) for last; do :; done; mark asked "$(basename "$0") $3 $last"; exit 1;;
  *subfolder*) echo tools;;
  *' ${host}') echo invented;;
esac`;

function project(remotes, { programs = true } = {}) {
  const p = createProject({ git: true });
  for (const [name, url] of Object.entries(remotes)) p.git('remote', 'add', name, url);
  if (programs) {
    p.program('gh', cli('hub.example.com'));
    p.program('glab', cli('lab.example.com'));
    p.program('ssh', 'if [ "$2" = work ]; then echo "hostname ssh.github.com"; else echo "hostname $2"; fi');
  }
  const find = () => findForge(new Git(p.path, p.env), p.env);
  async function asked() {
    await expect((await find()).defaultBranch()).rejects.toThrow('exit status 1');
    return p.marks('asked').at(-1);
  }
  return Object.assign(p, { find, asked });
}

test.each([
  ['https://github.com/team/project', 'gh github.com repos/team/project'],
  ['https://me:invented@www.GitHub.com/team/project.js.git/', 'gh github.com repos/team/project.js'],
  ['git@github.com:team/project.git', 'gh github.com repos/team/project'],
  ['ssh://git@ssh.github.com:443/team/project.git', 'gh github.com repos/team/project'],
  ['work:team/project', 'gh github.com repos/team/project'],
  ['team@team.ghe.com:team/project.git', 'gh team.ghe.com repos/team/project'],
  ['git@hub.example.com:/team/project.git', 'gh hub.example.com repos/team/project'],
  ['git@gitlab.com:team/sub/project.git', 'glab gitlab.com projects/team%2Fsub%2Fproject'],
  ['ssh://git@lab.example.com:2222/tools/sub/project.git', 'glab lab.example.com projects/tools%2Fsub%2Fproject'],
  ['https://lab.example.com:8443/tools/team/project.git', 'glab lab.example.com projects/team%2Fproject'],
])('%s', async (origin, expected) => {
  expect(await project({ origin }).asked()).toBe(expected);
});

test.each([
  '/srv/git/a/b.git',
  '../a/b',
  './a:b/c',
  'file:///a/b',
  'ext::sh -c a/b',
  '-oProxyCommand=x:a/b',
  'https://github.com/team',
  'https://github.com/a/../../user',
  'https://github.com/{owner}/b?c',
])('%s is on no code host', (url) => {
  expect(parseAddress(url)).toBeUndefined();
});

test('insteadOf may stand for the host, or lead to a mirror of it', async () => {
  const p = project({ origin: 'short:project' });
  p.git('config', 'url.git@github.com:team/.insteadOf', 'short:');
  expect(await p.asked()).toBe('gh github.com repos/team/project');
  p.git('remote', 'set-url', 'origin', 'https://gitlab.com/team/project');
  p.git('config', 'url.https://mirror.example.com/cache/.insteadOf', 'https://gitlab.com/');
  expect(await p.asked()).toBe('glab gitlab.com projects/team%2Fproject');
});

test("the user's choice of remotes comes before their usual names", async () => {
  const p = project({ 'my.fork': 'git@github.com:me/project' });
  const remotes = async () => Object.values((await p.find()).remotes).join(' to ');
  expect(await remotes()).toBe('my.fork to my.fork');
  p.git('remote', 'add', 'upstream', 'git@gitlab.com:elsewhere/project');
  await expect(p.find()).rejects.toThrow('Choose one of my.fork, upstream with `git config remote.pushDefault <name>`');
  p.git('remote', 'add', 'origin', 'git@github.com:team/project');
  expect(await remotes()).toBe('origin to origin');
  p.git('config', 'remote.pushDefault', 'my.fork');
  expect(await remotes()).toBe('my.fork to origin');
  p.git('remote', 'set-url', 'upstream', 'https://github.com/root/project');
  expect(await remotes()).toBe('my.fork to upstream');
  expect(await p.asked()).toBe('gh github.com repos/root/project');
  p.git('config', 'remote.origin.gh-resolved', 'base');
  expect(await remotes()).toBe('my.fork to origin');
});

test.each([
  [{}, false, 'missing', 'git remote add origin'],
  [{ origin: '/srv/project.git' }, true, 'missing', 'git remote set-url origin'],
  [{ origin: 'git@github.com:a/b' }, false, 'missing', /Install GitHub's CLI.*gh auth login --hostname github.com/],
  [{ origin: 'git@gitlab.com:a/b' }, false, 'missing', /Install GitLab's CLI.*glab auth login --hostname gitlab.com/],
  [{ origin: 'git@git.example.com:a/b' }, false, 'missing', /install GitHub's CLI.*install GitLab's CLI/],
  [
    { origin: 'https://me:invented@gitlab.example.com/a/b' },
    true,
    'login',
    'glab auth login --hostname gitlab.example.com',
  ],
])('%j says what to do', async (remotes, programs, kind, words) => {
  const { find } = project(remotes, { programs });
  const error = await find().catch((caught) => caught);
  expect(error.kind).toBe(kind);
  expect(error.message).toMatch(words);
  expect(error.message).not.toContain('invented');
});
