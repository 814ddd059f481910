import fs from 'node:fs';
import { expect, test } from 'vitest';
import { createProject, isRunning, until } from '../support/project.ts';

const turn = (p, text, ...flags) => p.json('chat', '--prompt', text, ...flags);

test('one turn fails over, prints the answer alone, and leaves the queue and git alone', async () => {
  const p = createProject({ git: true, providers: { a: 'echo half; limit', b: `printf 'the \\033[2Janswer\\n'` } });
  p.queue('night');
  const { stdout, stderr } = await p.ok('chat', '--prompt', '-', { input: 'what is here?' });
  expect(stdout).toBe('the answer');
  expect(stderr).toMatch(/^a hit its quota .*; b takes over\nb \(read-only; for edits, begin with impl:\)$/);
  expect(p.story('night')).toEqual([]);
  expect(p.git('status', '--porcelain')).toBe('');
});

test('each prefix picks its chain and its access, and edits land in the project', async () => {
  const script = '[ $AGENTS_ACCESS = read-only ] || echo x >> edits; echo done';
  const p = createProject({
    git: true,
    providers: { a: script, b: script, c: script, d: script },
    settings: { verify: 'false', chains: { orchestrator: 'a', implementation: 'b', uidocs: 'c', review: 'd' } },
  });
  const held = [];
  for (const text of ['note: hi', 'IMPL: x', 'ui:x', 'review: x', '@d:big x']) {
    const { attempts, prompt } = await turn(p, text);
    held.push(...attempts.map(({ provider, model, access }) => [prompt, provider, model, access]));
  }
  expect(held).toEqual([
    ['note: hi', 'a', undefined, 'read-only'],
    ['x', 'b', undefined, 'sandboxed-auto'],
    ['x', 'c', undefined, 'sandboxed-auto'],
    ['x', 'd', undefined, 'read-only'],
    ['x', 'd', 'big', 'sandboxed-auto'],
  ]);
  expect(p.read('edits')).toBe('x\nx\nx\n');
  expect(p.git('status', '--porcelain')).toBe('?? edits');
});

test('another provider is given the name, the context and the conversation, and no other context’s', async () => {
  const p = createProject({
    git: true,
    providers: { a: 'echo use a queue', b: 'echo agreed' },
    settings: { name: 'helper', tasks_root: 'notes' },
  });
  p.commit({ 'notes/csv/GUARDRAILS.md': 'Keep the header row.' });
  await turn(p, '@a how?', '--task', 'csv');
  const second = await turn(p, '@b is that right?', '--task', 'csv');
  const briefing = p.briefing(second.taskId, 1);
  expect(briefing).toMatch(/You are helper.*Keep the header row.*how\?.*a answered.*use a queue.*is that right\?/s);
  expect(briefing).not.toMatch(/Nobody is watching|keep short notes/);
  expect(second.query).toBe('csv is that right?');
  expect(p.briefing((await turn(p, 'hello')).taskId, 1)).not.toMatch(/use a queue|header row/);
  expect(p.git('status', '--porcelain')).toBe('');
});

test('a long conversation is cut to its latest turns, and a damaged one is passed over', async () => {
  const p = createProject({ providers: { a: 'echo ok' } });
  await turn(p, 'hello');
  const folder = 'agents/contexts/default/.conversation';
  for (let n = 10; n < 60; n++) {
    const exchange = { taskId: 't', message: `question ${n}`, provider: 'a', answer: 'x'.repeat(50_000) };
    p.write(`${folder}/10000000000${n}-t.json`, n === 58 ? '{' : JSON.stringify(exchange));
  }
  const briefing = p.briefing((await turn(p, 'and now?')).taskId, 1);
  expect(briefing).toMatch(/earliest turns left out.*question 57.*question 59.*hello/s);
  expect(briefing.length).toBeLessThan(36_000);
});

test('when every provider fails, each has its reason and its way back', async () => {
  const p = createProject({
    providers: { a: 'limit', b: 'echo "401 Unauthorized: invalid API key" >&2; exit 1', c: 'echo broke >&2; exit 3' },
  });
  const { exitCode, stdout, stderr } = await p.agents('chat', '--prompt', 'hi');
  expect([exitCode, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/a hit its quota\n.*back at .*agents providers up a/);
  expect(stderr).toMatch(/b is not logged in .*\n.*Log in, then: agents providers up b/);
  expect(stderr).toMatch(/c failed .*broke.*\n.*agents logs task_/);
  const alone = await p.agents('chat', '--prompt', '@a hi');
  expect(alone.stderr).toMatch(/^No provider answered\.\n {2}a is resting .*\n.*up a$/);
});

test('with nothing installed it says what to install, and bad input is exit 2', async () => {
  const p = createProject();
  expect(await p.agents('chat', '--prompt', 'hi')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/^No provider answered.*Install Claude Code/s),
  });
  for (const [args, message] of [
    [['--prompt', ' '], 'empty'],
    [['--prompt', 'impl:'], 'Usage: impl: <message>'],
    [['--prompt', '@claud hi'], "Did you mean 'claude'?"],
    [['--prompt', 'hi', '--task', '../out'], 'cannot name a context'],
  ])
    expect(await p.agents('chat', ...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
});

test('plain text never writes, whatever the project makes of its agent', async () => {
  const p = createProject({ providers: { a: 'mark ran; echo ok' } });
  p.write('agents/orchestrator.toml', 'read_only = false');
  expect((await p.agents('chat', '--prompt', 'hi')).stderr).toContain('must be read-only');
  expect(p.marks('ran')).toEqual([]);
});

test('a writing turn names the writer that it waits for, and a reading one does not wait', async () => {
  const p = createProject({ providers: { a: '[ $AGENTS_TASK_ID != busy ] || pause go; echo done' } });
  p.queue('busy', { here: true });
  await p.ok('run');
  await p.reaches('busy', 'running');
  const writing = p.agents('chat', '--prompt', 'impl: x');
  let told = '';
  writing.stderr.on('data', (text) => {
    told += text;
  });
  await until(() => told.includes('waits for busy'));
  expect((await turn(p, 'hi')).result).toBe('done');
  p.release('go');
  expect(await writing).toMatchObject({ exitCode: 0, stdout: 'done' });
});

test('an interrupt cancels the turn, with exit 130', async () => {
  const p = createProject({ providers: { a: 'mark pid $$; pause never' } });
  const running = p.agents('chat', '--json', '--prompt', 'hi');
  const [pid] = await p.marked('pid');
  running.kill('SIGINT');
  const { exitCode, stdout } = await running;
  expect([exitCode, JSON.parse(stdout).status, isRunning(pid)]).toEqual([130, 'cancelled', false]);
});

test('a chat from inside a task gains no access, and leaves no words for later turns', async () => {
  const p = createProject({ providers: { a: 'echo $AGENTS_ACCESS' } });
  const before = p.read(p.userSettings);
  const input = 'impl: x\n@a x\n/modes set a full-host-unattended\n/allow-dir add .\nhi\n';
  const { stdout, stderr } = await p.ok('chat', { input, env: { AGENTS_TASK_ID: 'outer' } });
  expect(stderr.match(/from inside/g)).toHaveLength(4);
  expect(stdout).toMatch(/^a \(.*\)\nread-only$/);
  expect(p.read(p.userSettings)).toBe(before);
  expect(fs.readdirSync(p.file('agents/contexts'))).toEqual(['.gitignore']);
});
