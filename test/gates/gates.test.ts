import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { attempt, complete, createRepository, filesOn, plan, reported, worktrees } from '../support/branches.ts';
import { until } from '../support/project.ts';

describe('copy and setup', () => {
  test('what they bring is there for the agent, and reaches no commit whatever it does', async () => {
    const p = createRepository({
      settings: {
        copy: ['.env', 'local', 'README.md', 'absent'],
        setup: 'cat .env > made.txt; mkdir deps; echo lib > deps/lib.js; echo touched >> lock',
      },
    });
    p.commit({ '.gitignore': '.env\ndeps/\n', lock: 'v1\n' });
    p.write('.env', 'SECRET\n');
    p.write('local/key', 'KEY\n');
    p.write('README.md', 'not committed\n');
    await complete(p, {
      plain: 'cat made.txt local/key deps/lib.js README.md; echo more >> .env; echo more >> made.txt; echo x > work',
      forces: 'echo x > work; git add -f -A; git commit -qm everything',
      sweeps: 'echo x > work; git add work; git commit -qam "all that is tracked"',
      unignores: 'echo x > work; : > .gitignore; echo new > deps/new.js',
      locks: 'echo v2 > lock',
    });

    expect(p.story('plain')).toEqual(['setup ok', 'a ok']);
    expect(p.task('plain').result).toBe('SECRET\nKEY\nlib\n# Project\ndone');
    const touched = (id) => p.git('log', '--format=', '--name-only', `main..agents/${id}`);
    expect(['plain', 'forces', 'sweeps'].map(touched)).toEqual(['work', 'work', 'work']);
    expect(touched('unignores')).toBe('.gitignore\nwork');
    expect(p.git('show', 'agents/locks:lock')).toBe('v2');
    expect(worktrees(p)).toBe(0);
  });

  test('copy takes nothing from outside the project', async () => {
    const p = createRepository();
    for (const name of ['../secret', '/etc/hostname', '~/.gitconfig', '.git/config', '.']) {
      p.write('agents/config.toml', `copy = ["${name}"]`);
      expect(await p.agents('type'), name).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('inside') });
    }
    p.write('../secret', 'x');
    fs.symlinkSync(p.file('../secret'), p.file('.env'));
    p.write('agents/config.toml', 'copy = [".env"]');
    expect(await attempt(p, { t: '' })).toContain('leads out of the project');
    expect(p.story('t')).toEqual([]);
  });

  test('a failing setup fails the task before any provider runs, and runs again on a retry', async () => {
    const p = createRepository({
      settings: { setup: '[ -e "$TEST_ROOT/signals/mended.go" ] || { echo "no registry" >&2; exit 7; }' },
    });
    await attempt(p, { t: 'echo x > x' });
    expect(p.task('t').error).toBe('setup failed: exit 7: no registry');
    expect(worktrees(p)).toBe(0);

    p.release('mended');
    await p.ok('retry', 't');
    await p.ok('wait', 't');
    expect(p.story('t')).toEqual(['setup error', 'setup ok', 'a ok']);
  });
});

describe('verify', () => {
  test("a failure goes back with its output, and verify's own files are not committed", async () => {
    const p = createRepository({ settings: { setup: 'touch installed' } });
    const verify =
      'echo x > coverage; [ -e installed ] && { [ ! -e n ] || grep -q 42 n || { echo "wanted $((40 + 2))"; exit 1; }; }';
    await complete(p, { t: { script: 'if grep -q "wanted 42"; then echo 42; else echo 41; fi > n', verify } });

    expect(p.story('t')).toEqual(['setup ok', 'a ok', 'verify error', 'verify ok', 'a ok', 'verify ok']);
    expect(p.task('t').attempts.map(({ onBase }) => Boolean(onBase))).toEqual([
      false,
      false,
      false,
      true,
      false,
      false,
    ]);
    expect(p.briefing('t', 5)).not.toContain('also fails on the base');
    expect(filesOn(p, 'agents/t')).toEqual(['README.md', 'n']);
    expect(worktrees(p)).toBe(0);
  });

  test('after two repairs the task fails with its branch kept, and a broken base is told of once', async () => {
    const p = createRepository({ settings: { verify: 'echo "You\'ve hit your usage limit" >&2; exit 1' } });
    await attempt(p, { t: 'echo try >> n' });

    const round = ['a ok', 'verify error'];
    expect(p.story('t')).toEqual([...round, 'verify error', ...round, ...round]);
    expect(p.task('t').error).toMatch(/^after 2 repairs, verify fails, as it does on the base commit/);
    expect(p.briefing('t', 4)).toContain('also fails on the base commit');
    expect(p.git('show', 'agents/t:n')).toBe('try\ntry\ntry');
    const { tasks, providers } = await p.json('report');
    expect(tasks).toMatchObject([
      { group: 'attention', verify: 'failed', flags: ['verify also fails on the base commit'] },
    ]);
    expect(providers).toMatchObject([{ name: 'a', state: 'up' }]);
  });

  test("the number of repairs is a setting, and a task's own verify beats the project's", async () => {
    const p = createRepository({ settings: { repairs: 0, verify: '[ ! -e x ]' } });
    await attempt(p, {
      strict: 'touch x',
      own: { script: 'touch x', verify: '[ -e x ]' },
      none: { script: 'touch x', verify: '' },
    });
    expect(p.task('strict').error).toBe('after 0 repairs, verify fails: exit 1');
    expect(p.story('own')).toEqual(['a ok', 'verify ok']);
    expect(p.story('none')).toEqual(['a ok']);
  });

  test('one that hangs is stopped, and counts as a failure', async () => {
    const p = createRepository({ settings: { idle_timeout: '2s', repairs: 0, verify: '[ ! -e x ] || sleep 600' } });
    await attempt(p, { t: 'touch x' });
    expect(p.story('t')).toEqual(['a ok', 'verify timeout', 'verify ok']);
    expect(p.task('t').error).toContain('verify fails: no output');
  });

  test('one that is switched off while the task waits for it has not passed', async () => {
    const p = createRepository();
    plan(p, { t: 'touch x' });
    p.write('agents/config.toml', 'verify = "true"');
    await p.ok('run', '--once');
    await expect.poll(async () => (await p.json('status', 't')).step).toBe('verify');
    p.write('agents/config.toml', '');
    await p.ok('wait', 't');
    expect((await reported(p)).t).toMatchObject({ verify: null, flags: ['not verified'] });
  });
});

test('each gate outlives a daemon that is killed during it, and runs once', async () => {
  const p = createRepository({
    providers: { a: 'echo try >> n; echo done', b: 'mark gate review; pause review; echo "VERDICT: APPROVED"' },
    settings: { setup: 'gate setup', review: true, verify: 'check' },
  });
  p.program('gate', 'mark gate "$1"; pause "$1"; touch "$1.left"');
  p.program('check', 'if [ ! -e n ]; then gate base; elif [ "$(grep -c try n)" = 1 ]; then gate verify; exit 1; fi');
  p.queue('t');
  // It starts another daemon each time, and unlike `run` has no base checked beside the task.
  const waiting = p.ok('wait', 't');
  for (const gate of ['setup', 'verify', 'base', 'review']) {
    await expect.poll(() => p.marks('gate')).toContain(gate);
    await until(() => p.daemonPid());
    await p.killDaemon();
    p.release(gate);
  }
  await waiting;
  await p.reaches('t', 'complete');
  expect(p.marks('gate')).toEqual(['setup', 'setup', 'verify', 'setup', 'base', 'setup', 'review']);
  expect(p.story('t')).toEqual(['setup ok', 'a ok', 'verify error', 'verify ok', 'a ok', 'verify ok', 'b approved']);
  expect(filesOn(p, 'agents/t')).toEqual(['README.md', 'n']);
  expect(worktrees(p)).toBe(0);
});
