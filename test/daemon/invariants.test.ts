// One test or more for each promise in docs/promises.md, by its number.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createProject, isRunning, until } from '../support/project.ts';

const WAITS = 'mark ran; pause go; echo done';

function stranger() {
  const child = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
  onTestFinished(() => child.kill('SIGKILL'));
  return child.pid;
}

const runningAs = (pid) => ({
  status: 'running',
  pid,
  attempts: [{ step: 'work', provider: 'a', pid, pidStart: 'an earlier boot/1', startedAt: new Date().toISOString() }],
});

test('1. while the daemon holds the lock, a command only asks, and the daemon makes the change', async () => {
  const p = createProject({ providers: { a: WAITS } });
  p.queue('t', { hold: true });
  await p.ok('run');
  const daemon = p.daemonPid();
  process.kill(daemon, 'SIGSTOP');
  const before = p.read('agents/tasks/t.json');
  const cancel = p.ok('cancel', 't');
  await until(() => fs.readdirSync(p.file('agents/requests')).some((name) => name.endsWith('.json')));
  await p.ok('status');
  const meanwhile = p.read('agents/tasks/t.json');
  process.kill(daemon, 'SIGCONT');
  await cancel;
  expect(meanwhile).toBe(before);
  expect(p.task('t').status).toBe('cancelled');
});

test('1. racing starters make one state directory and one daemon, and each task runs once', async () => {
  const p = createProject({ providers: { a: 'mark ran; echo done' } });
  const ids = await Promise.all(Array.from({ length: 8 }, (_, n) => p.start(`task ${n}`)));
  const runs = await Promise.all(ids.map(() => p.json('run')));
  for (const id of ids) await p.reaches(id, 'complete');
  expect(fs.readdirSync(p.path)).toEqual(['agents']);
  expect(new Set(runs.map(({ daemon }) => daemon.pid)).size).toBe(1);
  expect(p.marks('ran').sort()).toEqual(ids.sort());
});

test('1. a request that was applied before a crash is not applied again', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  p.queue('t', { hold: true });
  await p.ok('run');
  const daemon = p.daemonPid();
  process.kill(daemon, 'SIGSTOP');
  p.queue('t', { status: 'failed', hold: true });
  const revise = p.ok('revise', 't', 'again');
  const request = () => fs.readdirSync(p.file('agents/requests')).find((name) => name.endsWith('.json'));
  await until(request);
  // As the daemon leaves things when it dies between the change and the reply.
  p.queue('t', { status: 'failed', hold: true, revisions: ['again'], request: request().replace('.json', '') });
  await p.killDaemon();
  await revise;
  expect(p.task('t').revisions).toEqual(['again']);
});

test('2. the sweep finds a change that made no watcher event', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  p.queue('t', { hold: true });
  await p.ok('run');
  // A write through a link in another folder raises no event in the watched one.
  fs.linkSync(p.file('agents/tasks/t.json'), p.file('../link'));
  await p.ok('prune');
  p.write('../link', '{"prompt": "no longer on hold"}');
  await p.reaches('t', 'complete');
});

test('3. an attempt outlives the daemon, and its exit code is kept', async () => {
  const p = createProject({ providers: { a: 'mark ran; pause go; echo broke >&2; exit 42', b: 'echo done' } });
  p.queue('t');
  await p.ok('run');
  await p.marked('ran');
  const daemon = p.daemonPid();
  process.kill(-daemon, 'SIGKILL');
  await until(() => !isRunning(daemon));
  p.release('go');
  await until(() => p.exists('agents/tasks/t.done'));

  await p.ok('status');
  expect(p.task('t')).toMatchObject({
    status: 'pending',
    attempts: [{ exitCode: 42, outcome: 'error', reason: 'broke' }],
  });
  await p.ok('run', '--wait');
  expect(p.story('t')).toEqual(['a error', 'b ok']);
});

test('3. a new daemon adopts a running attempt, after stop as after a crash', async () => {
  const p = createProject({ providers: { a: WAITS } });
  p.queue('t');
  await p.ok('run');
  await p.marked('ran');
  const { pid } = p.task('t');
  await p.ok('stop');
  await p.ok('run');
  await p.killDaemon();
  await p.ok('run');
  expect(isRunning(pid)).toBe(true);
  p.release('go');
  expect(await p.reaches('t', 'complete')).toMatchObject({ result: 'done', attempts: [{ pid, exitCode: 0 }] });
  expect(p.marks('ran')).toEqual(['t']);
});

test('4. an attempt that was recorded but never began is struck out, and uses no try', async () => {
  const p = createProject({ providers: { a: 'mark ran; echo done' } });
  p.queue('t', runningAs(2 ** 22 - 1));
  await p.ok('run', '--wait');
  expect(p.story('t')).toEqual(['a ok']);
  expect(p.marks('ran')).toEqual(['t']);
});

test.each(['{"attempt":7,"exitCode":0}', ''])(
  '4. the sentinel %j does not end an attempt that is running',
  async (sentinel) => {
    const p = createProject({ providers: { a: WAITS } });
    p.queue('t');
    await p.ok('run', '--once');
    await p.marked('ran');
    p.write('agents/tasks/t.done', sentinel);
    expect((await p.json('status', 't')).status).toBe('running');
    p.release('go');
    await p.ok('wait', 't');
    expect(p.task('t')).toMatchObject({ result: 'done', attempts: [{ outcome: 'ok' }] });
  },
);

test('5. after a reboot, a stranger with the same PID is neither waited for nor signalled', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  const pid = stranger();
  for (const id of ['resumed', 'cancelled']) {
    p.queue(id, runningAs(pid));
    p.write(`agents/logs/${id}.1.log`, 'half way');
    // A power cut can leave the sentinel empty.
    p.write(`agents/tasks/${id}.done`, '');
  }
  p.write('agents/run/lock.1', JSON.stringify({ pid, start: 'an earlier boot/1', role: 'daemon' }));
  await p.ok('cancel', 'cancelled');
  await p.ok('stop');
  await p.ok('run', '--wait');
  expect(p.story('resumed')).toEqual(['a lost', 'a ok']);
  expect(isRunning(pid)).toBe(true);
});

const DETACH = `node -e "const c = require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }); c.unref(); console.log(c.pid)"`;

test('6. what an attempt left running, in another session too, is gone before the next begins', async () => {
  const p = createProject({ providers: { a: `mark left $(${DETACH}); limit`, b: WAITS } });
  p.queue('t');
  await p.ok('run');
  await p.marked('ran');
  expect(p.marks('left')).toHaveLength(1);
  expect(p.marks('left').filter(isRunning)).toEqual([]);
});

test('6. when a supervisor is killed, its agent is stopped before the task goes on', async () => {
  const p = createProject({ providers: { a: 'mark agent $$; pause never', b: WAITS } });
  p.queue('t');
  await p.ok('run');
  const [agent] = await p.marked('agent');
  process.kill(p.task('t').pid, 'SIGKILL');
  await p.marked('ran');
  expect(isRunning(agent)).toBe(false);
  expect(p.story('t')).toEqual(['a lost', 'b running']);
});

test('6. a daemon started from inside an attempt outlives that attempt', async () => {
  const p = createProject({ providers: { a: '[ $AGENTS_TASK_ID = outer ] && agents run; echo done' } });
  p.queue('outer');
  p.queue('next', { after: 'outer' });
  await p.ok('run', '--once');
  await p.reaches('next', 'complete');
  expect(p.daemonPid()).toBeDefined();
});

test('7. a task file is replaced and never written in place, so a reader has all of one version', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  p.queue('t');
  const before = p.read('agents/tasks/t.json');
  const reader = fs.openSync(p.file('agents/tasks/t.json'), 'r');
  onTestFinished(() => fs.closeSync(reader));
  await p.ok('wait', 't');
  expect(fs.readFileSync(reader, 'utf8')).toBe(before);
});

test('7. a file that cannot be read is reported and left untouched, and the others go on', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  const half = '{\n  "prompt": "half wri';
  p.write('agents/tasks/bad.json', half);
  p.queue('good');
  await p.agents('run', '--wait');
  expect(p.task('good').status).toBe('complete');
  expect((await p.json('status')).problems).toEqual([
    { file: 'agents/tasks/bad.json', message: expect.stringContaining('bad.json:2: not valid JSON') },
  ]);
  expect(p.read('agents/tasks/bad.json')).toBe(half);

  fs.appendFileSync(p.file('agents/tasks/bad.json'), 'tten"}');
  await p.reaches('bad', 'complete');
});

test('8. work survives a cancel, a prune and the deletion of its task', async () => {
  const p = createProject({ git: true, providers: { a: 'echo precious > work.txt; mark ran $$; pause never' } });
  p.queue('cancelled');
  p.queue('deleted');
  await p.ok('run');
  const agents = await p.marked('ran', 2);
  await p.ok('cancel', 'cancelled');
  fs.rmSync(p.file('agents/tasks/deleted.json'));
  await until(() => p.read('agents/logs/daemon.log').includes('its file was deleted'));
  await p.ok('prune', '--older-than', '0s');

  expect(agents.filter(isRunning)).toEqual([]);
  expect(p.exists('agents/tasks/deleted.json')).toBe(false);
  for (const id of ['cancelled', 'deleted']) expect(p.git('show', `agents/${id}:work.txt`)).toBe('precious');
});

test('9. a prompt never meets a shell, and no text can drive the terminal', async () => {
  const prompt =
    '$(touch $TEST_ROOT/pwned) `touch $TEST_ROOT/pwned` "; \'\\n %s \u001b]0;title\u0007 \u001b[2J \u009b31m \u202e';
  const p = createProject({ git: true, providers: { a: 'cat > briefing; cat briefing; cat briefing >&2' } });
  const id = await p.start(prompt);
  const commands = [
    ['run', '--wait'],
    ['status'],
    ['status', id],
    ['status', '--json'],
    ['logs', id],
    ['report'],
    ['report', '--markdown'],
    ['merge', id],
  ];
  for (const args of commands) expect((await p.ok(...args)).all, args.join(' ')).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
  expect(p.read('briefing')).toContain(prompt);
  expect(p.exists('../pwned')).toBe(false);
});

test("9. paths come from the file's name, never from a field in it", async () => {
  const p = createProject({ git: true, providers: { a: 'echo notes > .nightq-notes.md; echo work > w; echo done' } });
  p.write('../secret', 'untouched');
  const head = p.git('rev-parse', 'main');
  p.queue('t', { taskId: '../../../secret', logFile: '../secret', planFile: '../secret', branch: 'main' });
  expect((await p.ok('status', 't')).all).not.toContain('untouched');
  await p.ok('run', '--wait');
  await p.ok('discard', 't');
  await p.ok('prune', '--older-than', '0s');
  expect(p.read('../secret')).toBe('untouched');
  expect(p.git('rev-parse', 'main')).toBe(head);
});

test.each(['[providers.a]\npermissions = "full-host-unattended"', 'allow_dirs = ["/"]', 'notify = ["sh"]'])(
  "10. a project's settings cannot hold %j",
  async (text) => {
    const p = createProject({ providers: { a: 'echo done' } });
    p.write('agents/config.toml', text);
    expect(await p.agents('run')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/config\.toml:1: .* user settings only/),
    });
  },
);

test('10. a model cannot queue a command, or more access than its own', async () => {
  const tries = [
    'coder-agent x --verify "touch y"',
    'reviewer-agent x --here',
    'coder-agent x',
    'reviewer-agent x --at 2099-01-01T00:00',
  ];
  const p = createProject({
    providers: { a: `${tries.map((args) => `agents start ${args}; mark code $?`).join('\n')}\necho done` },
  });
  await p.ok('start', 'reviewer-agent', 'look', '--wait');
  expect(p.marks('code')).toEqual(['1', '1', '1', '0']);
  expect(await p.agents('start', 'coder-agent', 'x', '--here', { env: { GEMINI_CLI: '1' } })).toMatchObject({
    exitCode: 1,
  });
  expect((await p.json('status')).tasks).toHaveLength(2);
});

test("10. a key reaches only its own provider, and a parent agent's variables reach nobody", async () => {
  const dump = (name) => `env > "$TEST_ROOT/${name}.env"`;
  const p = createProject({
    providers: {
      a: { script: `${dump('a')}; echo "invalid api key $A_KEY" >&2; exit 1`, api_key_env: 'A_KEY' },
      b: { script: `${dump('b')}; echo done`, env: { EXTRA: 'yes' }, unset_env: ['PRIVATE'] },
    },
    settings: { verify: dump('verify') },
  });
  const env = {
    A_KEY: 'invented-key-a',
    OPENAI_API_KEY: 'invented-key-o',
    CLAUDECODE: '1',
    CODEX_THREAD_ID: '1',
    PRIVATE: '1',
  };
  p.queue('t');
  await p.ok('run', '--wait', { env });
  const seen = (name) =>
    [...Object.keys(env), 'EXTRA'].filter((variable) => p.read(`../${name}.env`).includes(`${variable}=`));
  expect(['a', 'b', 'verify'].map(seen)).toEqual([['A_KEY', 'PRIVATE'], ['EXTRA'], ['PRIVATE']]);
  expect(p.read('../b.env')).toContain(`AGENTS_DIR=${p.file('agents')}\n`);
  for (const file of [
    'agents/tasks/t.json',
    'agents/logs/daemon.log',
    'agents/logs/t.2.prompt',
    '../home/.local/state/nightq/providers/a.json',
  ])
    expect(p.read(file)).not.toContain('invented-key');
});
