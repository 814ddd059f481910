// Each vendor's CLI has ways to exit 0 with the work not done.
import { expect, test } from 'vitest';
import { recording, replaying } from './replay.ts';

async function run(p, vendor, fields = {}) {
  p.queue('t', { chain: [vendor, 'next'], ...fields });
  await p.agents('run', '--wait');
  return p.task('t');
}

test.each([
  ['claude', 'mode-default', 'error', /changed nothing, and was refused .*Write/],
  ['claude', 'mcp-not-allowed', 'error', /was refused mcp__lab__ping/],
  ['claude', 'empty-answer', 'error', /without an answer/],
  ['claude', 'prompt-slash', 'error', /without an answer/],
  ['claude', 'sigint', 'error', /\w/],
  ['codex', 'mode-read-only', 'error', /was refused .*edit/],
  ['codex', 'read-only-never', 'error', /was refused .*apply_patch/],
  ['codex', 'blocked-command', 'error', /was refused shell/],
  ['codex', 'mcp-not-allowed', 'error', /was refused ping/],
  ['codex', 'empty-answer', 'error', /without an answer/],
  ['gemini', 'mode-default', 'error', /was refused .*write_file/],
  ['gemini', 'outside-dir', 'error', /was refused write_file/],
  ['gemini', 'empty-answer', 'error', /empty response/],
  ['gemini', 'safety-stop', 'error', /safety/i],
  ['gemini', 'loop-detected', 'error', /Loop detected/],
  ['gemini', 'context-overflow-local', 'context', /too large/],
])("%s's run %s has not succeeded, and rests nobody", async (vendor, name, outcome, reason) => {
  const p = replaying(vendor, recording(vendor, name));
  const { attempts } = await run(p, vendor);

  expect(p.story('t')).toEqual([`${vendor} ${outcome}`, 'next ok']);
  expect(attempts[0]).toMatchObject({ exitCode: 0, reason: expect.stringMatching(reason) });
  expect((await p.json('providers')).find((provider) => provider.name === vendor).state).toBe('up');
});

test('a refusal does not undo the success of an agent that changed something', async () => {
  const p = replaying('claude', recording('claude', 'mode-default'), { first: 'echo x > x.txt' });
  await run(p, 'claude');
  expect(p.story('t')).toEqual(['claude ok']);
});

test('nor that of a read-only agent', async () => {
  const p = replaying('gemini', recording('gemini', 'mode-default'));
  await run(p, 'gemini', { agent: 'reviewer-agent' });
  expect(p.story('t')).toEqual(['gemini ok']);
});

// Nothing in these runs shows that the answer is not the one asked for, so only its own form can.
test.each([
  ['claude', 'schema-ignored'],
  ['codex', 'schema-ignored'],
  ['gemini', 'max-tokens'],
])("%s's run %s is no verdict on another's work", async (vendor, name) => {
  const p = replaying(vendor, recording(vendor, name));
  const task = await run(p, vendor, { chain: ['next'], review: true });

  expect(task.status).toBe('failed');
  expect(task.attempts[1]).toMatchObject({ step: 'review', provider: vendor, outcome: 'error', exitCode: 0 });
  expect(task.attempts[1].reason).toContain('verdict');
});

test('Codex is resumed only by a UUID, since it starts a new conversation for a name that it does not know', async () => {
  const resumed = async (id) => {
    const real = recording('codex', 'resume-unknown');
    const stdout = real.stdout.replace(/"thread_id":"[^"]+"/, `"thread_id":"${id}"`);
    const p = replaying('codex', { ...real, stdout });
    await run(p, 'codex');
    await p.ok('revise', 't', 'once more');
    return (await p.marked('args', 2))[1].match(/ resume (\S+)/)?.[1];
  };
  const uuid = '01a2ae02-aace-7431-8289-8aa94998b12f';
  expect(await resumed(uuid)).toBe(uuid);
  expect(await resumed('my-thread')).toBeUndefined();
});

test.each([
  ['ses_4f2a-Night.7', 'ses_4f2a-Night.7'],
  ['latest', undefined],
  ['--yolo', undefined],
  ['../other', undefined],
])('an id that is no UUID is resumed unless the CLI would misread it: %s', async (id, expected) => {
  const real = recording('gemini', 'write-file');
  const p = replaying('gemini', {
    ...real,
    stdout: real.stdout.replace(/"session_id":"[^"]+"/, `"session_id":"${id}"`),
  });
  await run(p, 'gemini');
  await p.ok('revise', 't', 'once more');
  expect((await p.marked('args', 2))[1].match(/--resume[ =](\S+)/)?.[1]).toBe(expected);
});

test.each([
  ['claude', 'transient-429'],
  ['codex', 'transient-429'],
  ['gemini', 'transient-429-recovers'],
])("%s's run %s got through in the end, and has succeeded", async (vendor, name) => {
  const p = replaying(vendor, recording(vendor, name));
  expect((await run(p, vendor)).result).toBe('Hello from the mock.');
  expect(p.story('t')).toEqual([`${vendor} ok`]);
});
