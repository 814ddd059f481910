// Signs copies of commits that were made unsigned. The daemon itself never does this, since it has nobody to ask for a passphrase.

import { Refusal } from '../state/errors.ts';
import { oneLine } from '../text/plain.ts';
import { MINUTE, SECOND, span } from '../text/time.ts';
import type { Git } from './git.ts';

export const signsCommits = async (git: Git): Promise<boolean> =>
  (await git.text(['config', '--type=bool', 'commit.gpgSign'], { allow: [1] })) === 'true';

async function describe(git: Git, commits: readonly string[]) {
  const format = '--format=%T%n%P%n%an%n%ae%n%ad%n%B';
  const rows = await git.list(['log', '-z', '--no-walk=unsorted', '--date=raw', format, '--stdin'], {
    input: `${commits.join('\n')}\n`,
  });
  return rows.map((row) => {
    const [tree = '', parent = '', name = '', email = '', date = '', ...message] = row.split('\n');
    const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
    return { tree, parent, author, message: message.join('\n') };
  });
}

/** Whether two lines of commits start from one parent, and have the same trees. */
export async function areCopies(git: Git, commits: readonly string[], copies: readonly string[]): Promise<boolean> {
  if (commits.length !== copies.length) return false;
  const [originals, made] = await Promise.all([describe(git, commits), describe(git, copies)]);
  return originals.every(
    ({ tree, parent }, index) => made[index]?.tree === tree && made[index].parent === (copies[index - 1] ?? parent),
  );
}

/** `commits` are a line, oldest first. Unless `attended`, the signer gets no terminal and little time. */
export async function signCopies(git: Git, commits: readonly string[], attended: boolean): Promise<string[]> {
  const { execa } = await import('execa');
  const limit = attended ? 2 * MINUTE : 10 * SECOND;
  const copies: string[] = [];
  for (const { tree, author, message, ...original } of await describe(git, commits)) {
    const parents = (copies.at(-1) ?? original.parent).split(' ').filter(Boolean);
    const { argv, env } = git.command([
      'commit-tree',
      '--gpg-sign',
      ...parents.flatMap((parent) => ['-p', parent]),
      tree,
    ]);
    const unattended = { GPG_TTY: undefined, SSH_ASKPASS_REQUIRE: 'never' };
    const signer = execa('git', argv, {
      cwd: git.cwd,
      env: { ...env, ...author, ...(!attended && unattended) },
      extendEnv: false,
      input: message,
      detached: !attended,
      reject: false,
    });
    const result = await new Promise<Awaited<typeof signer> | undefined>((resolve) => {
      const timer = setTimeout(() => resolve(undefined), limit);
      void signer.then(resolve).finally(() => clearTimeout(timer));
    });
    if (!result && signer.pid) process.kill(attended ? signer.pid : -signer.pid, 'SIGKILL');
    if (!result) throw new Refusal(`the signer gave no answer in ${span(limit)}`);
    if (result.failed) throw new Refusal(oneLine(result.stderr, 300));
    copies.push(result.stdout);
  }
  return copies;
}
