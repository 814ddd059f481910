// Antigravity CLI cannot be installed from a package, so a stand-in prints events of the documented shape.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../../support/project.ts';

const ID = '3f0c9a52-7d1e-4b68-a0c4-5e2f8d91b7a3';
const QUOTA = 'RESOURCE_EXHAUSTED (code 429): Individual quota reached. Resets in 2h39m52s.';

const init = (id = ID) => ({ event: 'init', conversation_id: id, init: { permission_mode: 'request-review' } });
const step = (step_update) => ({ event: 'step_update', step_update });
const says = (text_delta) => step({ step_type: 'agent_response', state: 'DONE', text_delta });
const result = (fields) => ({ event: 'result', result: { status: 'SUCCESS', response: '', ...fields } });
const usage = (turns) => ({ input_tokens: 70 * turns, cache_read_tokens: 300 * turns, output_tokens: 4 * turns });
const DONE = [init(), says('Done.'), result({ response: 'Done.\n', usage: usage(1) })];

function withAgy({ agy = {}, settings = {}, last = ':' } = {}) {
  const p = createProject({ git: true, settings, providers: { agy, next: 'echo done' } });
  p.program(
    'agy',
    `mark args "$*"; cd "$TEST_ROOT"; env > env; cat > stdin; cat stdout; cat stderr >&2; ${last}; exit 0`,
  );
  const prints = (events, stderr = '') => {
    p.write('../stdout', events.map((event) => `${JSON.stringify(event)}\n`).join(''));
    p.write('../stderr', stderr);
  };
  prints(DONE);
  return Object.assign(p, {
    prints,
    sets: (values) => p.write(path.join(p.home, '.gemini/antigravity-cli/settings.json'), JSON.stringify(values)),
    async work(fields = {}) {
      p.queue('t', { chain: ['agy', 'next'], ...fields });
      await p.agents('run', '--wait');
      return p.task('t');
    },
  });
}

test('a long briefing goes in whole on stdin, and none of it in an argument', async () => {
  const p = withAgy();
  p.commit({ 'AGENTS.md': 'Indent with tabs.\n' });
  const prompt = `/model private words ${'é'.repeat(1_000_000)}`;
  const task = await p.work({ prompt });

  expect(task).toMatchObject({ status: 'complete', result: 'Done.' });
  const { event, message } = JSON.parse(p.read('../stdin'));
  expect([event, message.content === p.briefing('t', 1), message.content.includes(prompt)]).toEqual([
    'user',
    true,
    true,
  ]);
  expect(p.briefing('t', 1).slice(-2000)).toContain('Indent with tabs.');
  expect(p.marks('args')[0]).toContain('--input-format stream-json --output-format stream-json --disable-slash');
  expect(p.marks('args')[0]).not.toMatch(/private words|(^| )(-p|--print) /);
});

test('it gets its model and folders, and only its own key and none of what a parent left', async () => {
  const p = withAgy({ settings: { allow_dirs: ['../signals'], worktrees: '../trees' } });
  Object.assign(p.env, { GEMINI_API_KEY: 'its-own', XAI_API_KEY: 'another', ANTIGRAVITY_CONVERSATION_ID: ID });
  await p.work({ chain: ['agy:gemini-3.8-flash'] });

  const folders = `--add-dir ${p.file('../trees/t')} --add-dir ${p.file('../signals')}`;
  expect(p.marks('args')[0]).toContain(`--model=gemini-3.8-flash ${folders}`);
  expect(p.read('../env').match(/^(\w+_KEY|ANTIGRAVITY_\w+)=.*/gm)).toEqual(['GEMINI_API_KEY=its-own']);
});

test.each([
  ['sandboxed-auto', 'request-review', /--sandbox --mode accept-edits$/, true],
  ['sandboxed-auto', 'proceed-in-sandbox', /--sandbox --mode accept-edits$/, false],
  ['full-host-unattended', 'always-proceed', /worktrees\/[\w-]+\/t --dangerously-skip-permissions$/, false],
])('at %s with toolPermission %s', async (permissions, toolPermission, flags, noShell) => {
  const p = withAgy({ agy: { permissions } });
  p.sets({ toolPermission });
  await p.work();

  expect(p.marks('args')).toEqual([expect.stringMatching(flags)]);
  expect(p.briefing('t', 1).includes('you have no shell')).toBe(noShell);
});

test.each([
  ['a read-only agent', 'reviewer-agent', () => {}],
  ["a repository's hooks", 'coder-agent', (p) => p.commit({ '.agents/hooks.json': '{}' })],
  ["a repository's MCP servers", 'coder-agent', (p) => p.commit({ '.agents/mcp_config.json': '{}' })],
  ['a setting that approves everything', 'coder-agent', (p) => p.sets({ toolPermission: 'always-proceed' })],
])('below full access it is not started with %s', async (_, agent, prepare) => {
  const p = withAgy();
  prepare(p);
  await p.work({ agent });

  expect(p.story('t').at(-1)).toBe('next ok');
  expect(p.marks('args')).toEqual([]);
});

test('a read-only task that names it alone fails and says why, but a smoke test runs', async () => {
  const p = withAgy();
  const task = await p.work({ agent: 'reviewer-agent', chain: ['agy'] });

  expect(task).toMatchObject({ status: 'failed', error: expect.stringContaining('no read-only mode') });
  expect(await p.json('providers', 'smoke', 'agy')).toMatchObject([{ result: 'ok' }]);
});

const denied = { denied_actions: [{ action: 'command', display_name: 'RunCommand' }] };

test.each([
  ['an error result', [init(), result({ status: 'ERROR', error: QUOTA })], '', 'quota', /Individual quota/],
  ['nothing but stderr', [], `${QUOTA}\n`, 'quota', /Individual quota/],
  ['an empty success after some words', [init(), says('Looking.'), result()], `${QUOTA}\n`, 'quota', /Individual/],
  ['an empty success', [init(), result()], '', 'error', /without an answer/],
  ['a denied tool', [init(), result(denied)], '', 'error', /refused command/],
  ['an answer but no change', [init(), result({ ...denied, response: 'Done.' })], '', 'error', /refused command/],
  ['half an answer', [init(), result({ response: 'Ha', finished_reason: 'print_timeout' })], '', 'error', /answer/],
])('exit 0 with %s is no success', async (_, events, stderr, outcome, reason) => {
  const p = withAgy();
  p.prints(events, stderr);
  const { attempts } = await p.work();

  expect(p.story('t')).toEqual([`agy ${outcome}`, 'next ok']);
  expect(attempts[0]).toMatchObject({ exitCode: 0, reason: expect.stringMatching(reason) });
});

test('while it retries an exhausted quota, the next provider takes over', async () => {
  const p = withAgy({ settings: { patience: '0s' }, last: 'pause never' });
  p.prints([init()], `${QUOTA}\n`);
  await p.work();
  expect(p.story('t')).toEqual(['agy quota', 'next ok']);
});

test("a tool's output is shown, and is never a fault", async () => {
  const p = withAgy();
  const call = { step_type: 'tool', tool_name: 'run_command' };
  const parameters = { CommandLine: 'cat errors.txt' };
  p.prints([
    init(),
    step({ ...call, state: 'ACTIVE', tool_info: { parameters } }),
    step({ ...call, state: 'DONE', tool_info: { parameters, output: QUOTA } }),
    result(),
  ]);
  await p.work({ chain: ['agy'] });

  expect(p.story('t')).toEqual(['agy error', 'agy error']);
  expect((await p.ok('logs', 't')).stdout).toContain('cat errors.txt');
});

test('it is resumed by id, each token counts once, and a new conversation replaces one that is gone', async () => {
  const p = withAgy();
  const other = ID.replace('3f', '4e');
  const revise = async (events, stderr) => {
    p.prints(events, stderr);
    await p.ok('revise', 't', 'once more');
    await p.ok('run', '--wait');
  };
  await p.work();
  await revise([init(), result({ response: 'Again.', usage: usage(2) })]);
  await revise([init(other), ...DONE.slice(1)], `warning: conversation "${ID}" not found\n`);

  const tokens = { input: 70, cached: 300, output: 4 };
  expect(p.marks('args')[1]).toContain(`--conversation ${ID}`);
  expect(p.task('t').attempts).toMatchObject(
    [ID, ID, other].map((sessionId) => ({ outcome: 'ok', sessionId, tokens })),
  );
});

test('in a default chain it goes just before Gemini, when it is installed', async () => {
  const p = createProject({ git: true });
  for (const name of ['claude', 'codex', 'gemini', 'agy', 'grok']) p.program(name, 'exit 1');
  p.configure({ providers: { codex: { permissions: 'full-host-unattended' }, last: 'echo done' } });
  await p.agents('start', 'coder-agent', 'work', '--wait');
  fs.rmSync(path.join(p.bin, 'agy'));
  await p.agents('start', 'coder-agent', 'work', '--wait');

  const { tasks } = await p.json('status');
  expect(tasks.map(({ attempts }) => attempts.map(({ provider }) => provider).join()).sort()).toEqual([
    'codex,claude,agy,gemini,grok,last',
    'codex,claude,gemini,grok,last',
  ]);
});

test.each([
  ['read-only', 'reviewer-agent', 'a.txt'],
  ['with hooks', 'coder-agent', '.agents/hooks.json'],
])('a task that it cannot take (%s) waits for another provider, and uses no tries', async (_, agent, file) => {
  const p = withAgy();
  p.commit({ [file]: '{}' });
  await p.ok('providers', 'down', 'next');

  await p.work({ agent });
  expect(await p.json('status', 't')).toMatchObject({ status: 'pending' });
  expect(p.story('t')).toEqual([]);
});
