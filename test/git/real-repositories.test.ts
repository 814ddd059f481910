import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  complete,
  createRepository,
  filesOn,
  plan,
  refused,
  reported,
  subjects,
  worktrees,
} from '../support/branches.ts';

test("ten worktrees are made at once, under a held index.lock, and the user's checkout is untouched", async () => {
  const p = createRepository({ settings: { parallel: 10 } });
  p.write('README.md', 'my own edit\n');
  p.write('.git/index.lock', '');
  const ids = Array.from({ length: 10 }, (_, n) => `t${n}`);
  plan(p, Object.fromEntries(ids.map((id) => [id, `mark began; pause all; touch ${id}`])));
  const run = p.ok('wait', ...ids);
  await p.marked('began', 10);
  p.release('all');
  await run;

  for (const id of ids) expect(p.git('diff', '--name-only', 'main', `agents/${id}`)).toBe(id);
  expect(worktrees(p)).toBe(0);
  expect(p.git('status', '--porcelain')).toBe(' M README.md');
  expect(await refused(p, 'merge', 't0')).toContain('.git/index.lock');
  expect(p.exists('t0')).toBe(false);
});

test('no identity, signing, hooks and fussy settings stop nothing', async () => {
  const p = createRepository();
  p.program('prompting', 'mark asked; exit 1');
  p.write(
    `${p.home}/.gitconfig`,
    `[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n[gpg]\nprogram = prompting
[merge]\nff = false\nverifySignatures = true\nautoStash = true\n[color]\nui = always
[diff]\nexternal = prompting\nnoprefix = true\n[core]\nautocrlf = input\nsafecrlf = true\nsplitIndex = true
[status]\nshowUntrackedFiles = no\n`,
  );
  for (const hook of ['pre-commit', 'commit-msg', 'post-checkout', 'post-merge', 'reference-transaction'])
    fs.symlinkSync(`${p.bin}/prompting`, p.file(`.git/hooks/${hook}`));
  await complete(p, { t: "printf 'one\\r\\n' > x" });

  expect((await p.ok('diff', 't')).stdout).toContain('+++ b/x\n@@ -0,0 +1 @@\n+one');
  await p.ok('merge', 't');
  expect(p.git('log', '-1', '--format=%an: %s')).toBe('nightq: do t');
  expect(p.marks('asked')).toEqual([]);
});

test('on a detached HEAD, work starts from that commit and is merged there', async () => {
  const p = createRepository();
  p.commit({ later: '' });
  p.git('checkout', '--detach', 'main~');
  await complete(p, { t: 'touch x' });
  await p.ok('merge', 't');
  expect(filesOn(p, 'HEAD')).toEqual(['README.md', 'x']);
  expect(filesOn(p, 'main')).toEqual(['README.md', 'later']);
  expect((await reported(p)).t.why).toBe('merged');
});

test('with no commits yet, tasks start from nothing and merges make the first ones', async () => {
  const p = createRepository({ git: false });
  p.git('init', '--initial-branch=trunk');
  await complete(p, { one: 'touch 1', two: 'touch 2', both: { script: 'touch 3', after: ['one', 'two'] } });
  expect(p.git('branch', '--list', 'trunk')).toBe('');
  expect((await reported(p)).both).toMatchObject({ group: 'ready', diff: { files: 1 } });
  await p.ok('merge', 'one', 'two', 'both');
  expect(subjects(p, 'trunk')).toEqual(['do both', 'do two', 'do one']);
  expect(filesOn(p, 'trunk')).toEqual(['1', '2', '3']);
  expect(p.git('status', '--porcelain')).toBe('');
});

test('a project that is a subfolder of a linked worktree, with spaces in every path', async () => {
  const p = createRepository({ name: 'my repo', settings: { copy: ['.env'], verify: '[ -e "my é*.txt" ]' } });
  p.commit({ 'apps/web app/index.js': '', '.gitignore': '.env\n' });
  p.git('worktree', 'add', '-b', 'feature', '../linked tree');
  p.path = p.file('../linked tree/apps/web app');
  p.write('.env', 'SECRET\n');
  await complete(p, { 'my task': 'cat .env index.js; touch "my é*.txt" ../../top.txt' });

  expect(p.task('my task')).toMatchObject({ base: 'feature', branch: 'agents/my%20task', result: 'SECRET\ndone' });
  await p.ok('merge', 'my task');
  expect(p.exists('my é*.txt') && p.exists('../../top.txt')).toBe(true);
  expect(subjects(p, 'main..feature')).toEqual(['do my task']);
});

test('a sparse checkout does not commit the files that it leaves out as deleted', async () => {
  const p = createRepository();
  p.commit({ 'in/a': '', 'out/b': '' });
  p.git('sparse-checkout', 'set', 'in');
  await complete(p, { t: { script: 'touch in/new', verify: 'true' } });
  expect(p.git('diff', '--name-status', 'main', 'agents/t')).toBe('A\tin/new');
  expect(worktrees(p)).toBe(0);
});

test('a folder that its repository ignores, or with an empty .git, is not in git', async () => {
  const p = createRepository();
  p.commit({ '.gitignore': 'scratch/\n' });
  fs.mkdirSync(p.file('../bare/.git'), { recursive: true });
  for (const folder of [p.file('scratch'), p.file('../bare')]) {
    p.path = folder;
    p.write('agents/config.toml', 'setup = "test -e package.json"');
    await complete(p, { t: 'echo kept > x' });
    expect(p.story('t'), 'setup is only for a worktree').toHaveLength(1);
    expect(p.read('agents/workspace/t/x')).toBe('kept\n');
  }
});

test('whatever the agent does with git, its work ends on its branch', async () => {
  const p = createRepository();
  const main = p.git('rev-parse', 'main');
  const commit = (file) => `touch ${file}; git add -A; git commit -qm "Add ${file}"`;
  const tasks = {
    commits: `${commit('x')}; touch y`,
    switches: `git switch -qc mine; ${commit('x')}; touch y`,
    detaches: `git switch -q --detach; ${commit('x')}; touch y`,
    renames: `git branch -m other; ${commit('x')}; touch y`,
    locks: `touch x y; for name in index HEAD refs/heads/agents/locks; do touch "$(git rev-parse --git-path $name.lock)"; done`,
    unlinks: 'rm .git; touch x y',
    reinits: 'rm .git; git init -q; touch x y',
  };
  await complete(p, tasks);
  for (const id of Object.keys(tasks)) expect(filesOn(p, `agents/${id}`), id).toEqual(['README.md', 'x', 'y']);
  expect(subjects(p, 'main..agents/switches')).toEqual(['do switches', 'Add x']);
  expect(p.git('rev-parse', 'main')).toBe(main);
  expect(worktrees(p)).toBe(0);
});

test('links, modes, binaries and a file that becomes a folder survive a merge', async () => {
  const p = createRepository();
  p.commit({ thing: '', 'folder/a': '', run: '', 'link/a': '' });
  await complete(p, {
    t: "rm -r thing folder link; mkdir thing; touch thing/a folder ./-dash; ln -s thing link; chmod +x run; printf '\\0\\377' > bin",
  });
  await p.ok('merge', 't');
  expect(filesOn(p, 'main')).toEqual(['-dash', 'README.md', 'bin', 'folder', 'link', 'run', 'thing/a']);
  expect(fs.readlinkSync(p.file('link'))).toBe('thing');
  expect(fs.statSync(p.file('run')).mode & 0o100).toBe(0o100);
  expect([...fs.readFileSync(p.file('bin'))]).toEqual([0, 255]);
});

test('work that no commit can hold keeps its worktree, and the report asks for the user', async () => {
  const p = createRepository({ settings: { verify: 'mkdir -p out; touch out/coverage' } });
  p.commit({ '.gitignore': 'out/\n' });
  const nested = 'git init -q app; touch app/x; git -C app add x; git -C app commit -qm x';
  await complete(p, {
    nested,
    linked: `${nested}; git add -A; git commit -qm app`,
    ignored: 'mkdir out; touch out/x',
    built: 'mkdir out; touch out/x source',
    idle: '',
  });
  await p.ok('prune', '--older-than', '0s');
  const report = await reported(p);
  for (const [id, folder] of Object.entries({ nested: 'app/', linked: 'app/', ignored: 'out/' })) {
    expect(p.exists(`agents/workspace/${id}/${folder}x`), id).toBe(true);
    expect(report[id]).toMatchObject({ group: 'attention', why: expect.stringContaining(`its branch: ${folder}`) });
  }
  for (const id of ['built', 'idle']) expect(p.exists(`agents/workspace/${id}`), id).toBe(false);
  expect(await refused(p, 'merge', 'linked')).toContain('app/');
});

describe('submodules', () => {
  function withSubmodule(settings) {
    const p = createRepository({ settings });
    p.git('config', '--global', 'protocol.file.allow', 'always');
    p.git('config', '--global', 'submodule.recurse', 'true');
    for (const tool of ['git-upload-pack', 'git-receive-pack']) p.program(tool, `exec git ${tool.slice(4)} "$@"`);
    p.git('clone', '.', '../library');
    p.git('submodule', 'add', p.file('../library'), 'lib');
    p.git('commit', '--message', 'Add lib');
    return p;
  }

  test('one that is not checked out stays as it is, and files written into it are kept', async () => {
    const p = withSubmodule({});
    await complete(p, { t: 'touch x', inside: 'touch lib/x' });
    expect(p.git('diff', '--name-status', 'main', 'agents/t')).toBe('A\tx');
    expect(p.exists('agents/workspace/t')).toBe(false);
    expect(p.exists('agents/workspace/inside/lib/x')).toBe(true);
  });

  test('setup fills them, and changes that exist only there are never removed', async () => {
    const p = withSubmodule({ setup: 'git submodule update --init', verify: 'true' });
    await complete(p, {
      reads: 'cp lib/README.md x',
      edits: 'echo more >> lib/README.md',
      // A trial could not fetch this commit until it is pushed.
      commits: { script: 'echo more >> lib/README.md; git -C lib commit -qam more', verify: '' },
    });
    expect(p.exists('agents/workspace/reads')).toBe(false);
    for (const id of ['edits', 'commits']) expect(p.read(`agents/workspace/${id}/lib/README.md`)).toContain('more');
    expect(await refused(p, 'merge', 'commits')).toContain('must be pushed');

    p.git('-C', 'agents/workspace/commits/lib', 'push', 'origin', 'HEAD:refs/heads/more');
    await p.ok('merge', 'reads', 'commits');
    expect(p.read('x')).toBe('# Project\n');
    expect(p.git('rev-parse', 'main:lib')).toBe(p.git('-C', '../library', 'rev-parse', 'more'));
  });

  test('the project may itself be one', async () => {
    const p = withSubmodule({});
    p.path = p.file('lib');
    await complete(p, { t: 'touch x' });
    expect(p.exists('x')).toBe(false);
    await p.ok('merge', 't');
    expect(p.exists('x')).toBe(true);
  });
});

test("a branch named 'agents', or a base that is gone, fails the task with what to do", async () => {
  const p = createRepository();
  p.git('branch', 'agents');
  plan(p, { t: '', orphan: { script: '', base: 'gone' } });
  await refused(p, 'wait', 't', 'orphan');
  expect(p.task('t').error).toContain('git branch -m agents');
  expect(p.task('orphan').error).toContain("its base, 'gone', no longer exists");
});

test('start warns of uncommitted changes, and records the branch that it was run on', async () => {
  const p = createRepository();
  p.write('agents/config.toml', 'parallel = 1');
  expect((await p.ok('start', 'coder-agent', 'clean')).stderr).not.toContain('uncommitted');
  p.git('switch', '--create', 'feature');
  p.write('draft.txt', '');
  const { stdout, stderr } = await p.ok('start', 'coder-agent', 'dirty', '--json');
  expect(stderr).toContain('will not see your uncommitted changes to 1 file (draft.txt)');
  expect(JSON.parse(stdout).base).toBe('feature');
});
