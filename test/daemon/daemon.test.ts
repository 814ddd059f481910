import fs from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { createProject, isRunning, until } from '../support/project.ts';

const WAITS = 'mark ran; pause go; echo done';
const statuses = (p, ...ids) => ids.map((id) => p.task(id).status);

test('only run opens the queue: start, status and start --wait leave other tasks alone', async () => {
  const p = createProject({ providers: { a: 'mark ran; echo done' } });
  const queued = await p.ok('start', 'coder-agent', 'for tonight');
  expect(queued.stdout).toMatch(/^Task task_\w+ created for agent 'coder-agent' and is now pending\.$/);
  expect(queued.stderr).toContain('waits for `agents run`');
  expect((await p.ok('status')).stderr).toContain('no daemon runs');

  const now = await p.json('start', 'coder-agent', 'for now', '--wait');
  await until(() => p.daemonPid() === undefined);
  expect(now.status).toBe('complete');
  expect(p.marks('ran')).toEqual([now.taskId]);

  expect((await p.ok('run')).stdout).toMatch(/^Orchestrator started task task_\w+ \(PID: \d+\) in the background\.$/);
  expect((await p.ok('start', 'coder-agent', 'late')).stderr).toContain('begins now');
  await p.marked('ran', 3);
});

test('run --once launches the oldest task and leaves no daemon, and status reconciles it', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  p.queue('newer', { createdAt: '2026-01-02T00:00:00Z' });
  p.queue('older', { createdAt: '2026-01-01T00:00:00Z' });
  await p.ok('run', '--once');
  expect(p.daemonPid()).toBeUndefined();
  await until(() => p.exists('agents/tasks/older.done') || p.task('older').status === 'complete');
  await p.ok('status');
  expect(statuses(p, 'older')).toEqual(['complete']);
  expect(p.task('newer').attempts).toBeUndefined();
});

test('--parallel and --only are saved, shown, and replaced by the next run', async () => {
  const p = createProject({ providers: { a: WAITS, b: WAITS } });
  for (const id of ['t1', 't2', 't3', 't4']) p.queue(id, { createdAt: '2026-01-01T00:00:00Z' });
  await p.ok('run', '--parallel', '1', '--only', 'B');
  const { stdout } = await p.ok('status');
  expect(stdout).toContain('--parallel 1 --only b');
  expect(stdout.match(/waits for a free slot/g)).toHaveLength(3);
  await p.ok('run');
  expect(['t1', 't2', 't3', 't4'].map((id) => p.story(id).join())).toEqual(['b running', 'a running', 'a running', '']);
});

test('a run that lifts an earlier --until says so, and release lifts an --at', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  const id = await p.start('later', '--at', '9h');
  await p.ok('run', '--until', '8h');
  expect((await p.ok('run')).stderr).toContain('is lifted');
  await p.ok('release', id);
  await p.reaches(id, 'complete');
});

test('max_parallel sends the overflow down the chain', async () => {
  const p = createProject({ providers: { a: { script: WAITS, max_parallel: 1 }, b: WAITS } });
  for (const id of ['t1', 't2']) p.queue(id, { createdAt: '2026-01-01T00:00:00Z' });
  await p.ok('run');
  expect([...p.story('t1'), ...p.story('t2')]).toEqual(['a running', 'b running']);
});

test('a waiting command restarts a daemon that died, and exits 1 after stop', async () => {
  const p = createProject({ providers: { a: WAITS } });
  p.queue('t');
  const waiting = p.agents('run', '--wait');
  await p.marked('ran');
  await p.killDaemon();
  await until(() => p.daemonPid());
  await p.ok('stop');
  expect(await waiting).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('The daemon was stopped') });
  expect(p.task('t').status).toBe('running');
  await p.ok('stop', '--all');
  expect(p.task('t').status).toBe('cancelled');
});

test('a stop that comes before a waiting command has read its reply is not taken for a crash', async () => {
  const p = createProject({ providers: { a: WAITS } });
  p.queue('t');
  await p.ok('run');
  const daemon = p.daemonPid();
  const hasRequestFile = (ending) => fs.readdirSync(p.file('agents/requests')).some((name) => name.endsWith(ending));
  process.kill(daemon, 'SIGSTOP');
  const waiting = p.agents('run', '--wait');
  await until(() => hasRequestFile('.json'));
  process.kill(waiting.pid, 'SIGSTOP');
  process.kill(daemon, 'SIGCONT');
  await until(() => hasRequestFile('.reply'));
  await p.ok('stop');
  process.kill(waiting.pid, 'SIGCONT');
  expect(await waiting).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('The daemon was stopped') });
  expect(p.daemonPid()).toBeUndefined();
});

test('Ctrl-C only detaches', async () => {
  const p = createProject({ providers: { a: WAITS } });
  p.queue('t');
  const waiting = p.agents('run', '--wait', { detached: true });
  await new Promise((resolve) => waiting.stdout.once('data', resolve));
  process.kill(-waiting.pid, 'SIGINT');
  expect((await waiting).stderr).toContain('Detached');
  p.release('go');
  await p.reaches('t', 'complete');
});

test('the daemon runs in the foreground, alone, and SIGTERM leaves attempts running', async () => {
  const p = createProject({ providers: { a: WAITS } });
  p.queue('t');
  const daemon = p.agents('daemon');
  await p.marked('ran');
  expect(await p.agents('daemon')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`PID ${daemon.pid}`) });
  daemon.kill('SIGTERM');
  expect(await daemon).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('a takes "do t"') });
  expect(isRunning(p.task('t').pid)).toBe(true);
});

test('hand-made sentinels cancel and retry', async () => {
  const p = createProject({ providers: { a: WAITS } });
  p.queue('t');
  await p.ok('run');
  p.write('agents/tasks/t.cancel', '');
  await p.reaches('t', 'cancelled');
  p.release('go');
  p.write('agents/tasks/t.retry', '');
  await p.reaches('t', 'complete');
  await expect.poll(() => fs.readdirSync(p.file('agents/tasks')).sort()).toEqual(['.gitignore', 't.json']);
});

test('a hand edit wins, and unknown fields are kept', async () => {
  const p = createProject({ providers: { a: 'grep edited' } });
  p.queue('t', { hold: true });
  await p.ok('run');
  p.queue('t', { prompt: 'the edited prompt', ticket: { id: 7, owner: null } });
  expect(await p.reaches('t', 'complete')).toMatchObject({
    result: 'the edited prompt',
    ticket: { id: 7, owner: null },
  });
});

test('an old copy saved over a running task does not run it twice', async () => {
  const p = createProject({ providers: { a: WAITS } });
  p.queue('t');
  await p.ok('run');
  await p.marked('ran');
  p.queue('t', { mine: true });
  await p.reaches('t', 'running');
  p.release('go');
  expect(await p.reaches('t', 'complete')).toMatchObject({ mine: true });
  expect(p.marks('ran')).toEqual(['t']);
});

test('edited settings take effect, and broken ones are reported while the last good ones stay', async () => {
  const p = createProject({ providers: { a: WAITS } });
  p.write('agents/config.toml', 'parallel = 1');
  for (const id of ['t1', 't2', 't3']) p.queue(id, { createdAt: '2026-01-01T00:00:00Z' });
  await p.ok('run');
  p.write('agents/config.toml', 'parallel = 2');
  await p.reaches('t2', 'running');

  p.write('agents/config.toml', 'paralel = 3');
  await until(() => p.read('agents/logs/daemon.log').includes('keeping the last good settings'));
  const { problems, tasks } = await p.json('status');
  expect(problems).toEqual([
    { file: p.file('agents/config.toml'), message: expect.stringContaining("Did you mean 'parallel'?") },
  ]);
  expect(tasks.map(({ status }) => status)).toEqual(['running', 'running', 'pending']);
  p.release('go');
  await p.reaches('t3', 'complete');
});

test('when the state directory is deleted, the daemon ends its agents and exits', async () => {
  const p = createProject({ providers: { a: WAITS } });
  p.queue('t');
  const waiting = p.agents('run', '--wait');
  await p.marked('ran');
  fs.renameSync(p.file('agents'), p.file('../trash'));
  expect(await waiting).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('deleted') });
  await expect.poll(() => p.processes()).toEqual([]);
  expect(p.exists('agents')).toBe(false);
});

test('600 task files and 20 attempts at once fit in 256 descriptors', async () => {
  const p = createProject({ providers: { a: WAITS }, settings: { parallel: 20 } });
  for (let n = 0; n < 600; n++) p.queue(`t${n}`, n < 40 ? {} : { status: 'complete' });
  const run = execa('sh', ['-c', 'ulimit -n 256; agents run --wait'], { cwd: p.path, env: p.env, extendEnv: false });
  await p.marked('ran', 20);
  p.release('go');
  expect((await run).stdout).toContain('40 of 40 tasks complete');
  expect(p.marks('ran')).toHaveLength(40);
  expect(p.read('agents/logs/daemon.log')).not.toMatch(/EMFILE|cannot watch/);
});

test('a provider that is installed later is found', async () => {
  const p = createProject({ providers: { a: { command: ['my-agent'] } } });
  p.queue('t');
  expect(await p.agents('run', '--wait')).toMatchObject({
    exitCode: 1,
    all: expect.stringContaining('no provider in its chain is installed'),
  });
  p.program('my-agent', 'echo done');
  await p.reaches('t', 'complete');
});

test('cycles and unknown parents are named, and do not hang a wait', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  p.queue('x', { after: ['y'] });
  p.queue('y', { after: ['x'] });
  p.queue('z', { after: ['nobody'] });
  const { exitCode, all } = await p.agents('run', '--wait');
  expect(exitCode).toBe(1);
  expect(all).toContain('dependency cycle: x → y → x');
  expect(all).toContain('unknown parent nobody');
});

test('a task that is queued just after a change of settings runs with that change', async () => {
  const p = createProject({ providers: { a: { script: 'echo "$KEY"', api_key_env: 'KEY' } } });
  await p.ok('run');
  for (let round = 0; round < 8; round++) {
    p.write('.env', `KEY=k${round}`);
    p.write('agents/config.toml', `verify = ": ${round}"`);
    const { result, attempts } = await p.reaches(p.queue(`t${round}`), 'complete');
    expect([result, attempts.at(-1).command]).toEqual([`k${round}`, `: ${round}`]);
  }
  // Nothing watches .env, so these pass only if the new task itself has the settings read again.
  for (let round = 8; round < 12; round++) {
    p.write('.env', `KEY=k${round}`);
    expect((await p.reaches(p.queue(`t${round}`), 'complete')).result).toBe(`k${round}`);
  }
});
