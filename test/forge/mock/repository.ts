// A bare repository on the mock host, and what the host and other people do to it.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const TEAMMATE = { NAME: 'Teammate', EMAIL: 'teammate@example.com' };

/** `$GIT_DIR/protected` holds a pattern and the host's words for a refusal, on each line. */
const PRE_RECEIVE = `#!/bin/sh
[ -n "$REMOTE_USER" ] && [ -e protected ] || exit 0
while read -r old new ref; do
  while read -r pattern words; do
    case $ref in refs/heads/$pattern) echo "$words" | sed "s|%|$ref|" >&2; exit 1;; esac
  done <protected || exit 1
done
`;

export class Repository {
  /** `name` is its path on the host. */
  constructor(root, id, name, parent) {
    Object.assign(this, { id, name, parent, owner: name.split('/')[0], folder: path.join(root, `${name}.git`) });
    const people = ['AUTHOR', 'COMMITTER'].flatMap((role) =>
      Object.entries(TEAMMATE).map(([key, value]) => [`GIT_${role}_${key}`, value]),
    );
    this.env = { PATH: process.env.PATH, HOME: root, ...Object.fromEntries(people) };
    fs.mkdirSync(path.join(this.folder, 'hooks'), { recursive: true });
    this.git('init', '--quiet', '--bare', '--template=', '--initial-branch=main');
    this.git('config', 'receive.hideRefs', 'refs/pull');
    this.git('config', '--add', 'receive.hideRefs', 'refs/merge-requests');
    fs.writeFileSync(path.join(this.folder, 'hooks/pre-receive'), PRE_RECEIVE, { mode: 0o755 });
  }

  #run(cwd, args) {
    return execFileSync('git', args, { cwd, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  git(...args) {
    return this.#run(this.folder, args);
  }

  /** Each branch's tip. */
  branches() {
    const lines = this.git('for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads').split('\n');
    return Object.fromEntries(lines.filter(Boolean).map((line) => line.split(' ')));
  }

  holds(branch, commit) {
    return this.git('rev-list', '-1', commit, `^refs/heads/${branch}`) === '';
  }

  /** Lends a checkout of `start`, and then moves the branch to where it was left. */
  change(branch, start, work) {
    const folder = fs.mkdtempSync(`${this.folder}-work-`);
    this.git('worktree', 'add', '--quiet', '--detach', folder, start);
    try {
      work((...args) => this.#run(folder, args), folder);
      const tip = this.#run(folder, ['rev-parse', 'HEAD']);
      this.git('update-ref', `refs/heads/${branch}`, tip);
      return tip;
    } finally {
      this.git('worktree', 'remove', '--force', folder);
    }
  }

  commit(branch, files, message) {
    return this.change(branch, this.branches()[branch] ?? 'main', (git, folder) => {
      for (const [name, content] of Object.entries(files)) {
        fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
        fs.writeFileSync(path.join(folder, name), content);
      }
      git('add', '--all');
      git('commit', '--quiet', '--message', message);
    });
  }

  merge(base, head, method, message) {
    return this.change(base, method === 'rebase' ? head : base, (git) => {
      if (method === 'rebase') return git('rebase', '--quiet', '--force-rebase', base);
      if (method === 'merge') return git('merge', '--quiet', '--no-ff', '--message', message, head);
      git('merge', '--quiet', '--squash', head);
      git('commit', '--quiet', '--allow-empty', '--message', message);
    });
  }

  protect(pattern, words) {
    fs.appendFileSync(path.join(this.folder, 'protected'), `${pattern} ${words}\n`);
  }
}
