import fs from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.ts';

const project = (options) => createProject({ providers: { a: 'mark ran; echo done', b: 'echo done' }, ...options });
const HARD = 'Say "hi" to \\n and $(touch no) \'\'\' """\n\n+++\n  indented ünï';

async function refused(p, exitCode, ...args) {
  const result = await p.agents('edit', ...args);
  expect(result.exitCode, result.all).toBe(exitCode);
  return result.stderr;
}

function editor(p, script) {
  p.program('my-editor', `[ "$1" = --wait ] || exit 9\n${script}`);
  return { env: { EDITOR: 'my-editor --wait' } };
}

test('flags change the fields that they name, and take them away again', async () => {
  const p = project();
  p.queue('parent');
  p.queue('t', { title: 'do t', mine: 1, verify: 'true' });
  const flags = '--priority -2 --agent tdd-agent --chain b,a --after par --at 2h --hold --review --prompt -'.split(' ');
  expect(await p.json('edit', 't', ...flags, { input: HARD })).toMatchObject({
    prompt: HARD,
    priority: -2,
    agent: 'tdd-agent',
    chain: ['b', 'a'],
    after: ['parent'],
    hold: true,
    review: true,
    verify: 'true',
    mine: 1,
  });
  expect(p.task('t').title).toBeUndefined();
  await p.ok('edit', 't', ...'--priority 0 --no-chain --no-after --no-at --no-hold'.split(' '));
  expect(['priority', 'chain', 'after', 'at', 'hold'].filter((name) => name in p.task('t'))).toEqual([]);
  expect(await p.json('edit', 't', '--agent', 'b')).toMatchObject({ agent: 'coder-agent', chain: ['b'] });
});

test('status lists the tasks in the order in which they then run', async () => {
  const p = project({ settings: { parallel: 1 } });
  for (const [index, id] of ['urgent', 'old', 'parent'].entries()) p.queue(id, { createdAt: `2020-01-0${index + 1}` });
  await p.ok('edit', 'urgent', '--priority', '5', '--after', 'parent');
  expect((await p.ok('status')).stdout).toMatch(
    /^parent .*\n.* priority 5\nurgent .*\n.* priority 5\nold .*\n.*\n\nNext to start, in order: parent, urgent, old$/m,
  );
  const { order, tasks } = await p.json('status');
  expect(tasks.map(({ taskId }) => taskId)).toEqual(['urgent', 'old', 'parent']);
  await p.ok('run', '--wait');
  expect(p.marks('ran')).toEqual(order);
});

test('bad input is named, and changes nothing', async () => {
  const p = project();
  p.queue('t');
  p.queue('child', { after: ['t'], status: 'cancelled' });
  p.queue('grandchild', { after: ['child'], status: 'cancelled' });
  const before = p.read('agents/tasks/t.json');
  for (const [exitCode, flags, message] of [
    [2, ['--priority', 'high'], 'whole number'],
    [2, ['--prompt', ' '], 'empty'],
    [2, ['--agent', 'coder'], 'Unknown agent'],
    [2, ['--chain', 'nobody'], 'nobody'],
    [2, ['--after', 'nothing'], 'No task matches'],
    [2, ['--at', 'soon'], 'needs a time'],
    [1, ['--after', 't'], 't → t'],
    [1, ['--after', 'grandchild'], 't → grandchild → child → t'],
    [1, ['--agent', 'reviewer-agent', '--verify', 'true'], 'read-only'],
  ])
    expect(await refused(p, exitCode, 't', '--hold', ...flags)).toContain(message);
  expect(await refused(p, 2, 't')).toContain('Set $EDITOR');
  expect(await refused(p, 1, 't', '--hold', { env: { AGENTS_TASK_ID: 'child' } })).toContain('Only the user');
  expect(await refused(p, 1, 't', '--verify', 'true', { env: { GEMINI_CLI: '1' } })).toContain('Only the user');
  expect(p.read('agents/tasks/t.json')).toBe(before);
});

test('a running task is refused, and what its work was built on and checked by stays settled', async () => {
  const p = project({ providers: { a: 'mark began; pause work; echo x > x; echo done' }, git: true });
  p.queue('t');
  p.queue('other', { hold: true });
  await p.ok('run');
  await p.marked('began');
  expect(await refused(p, 1, 't', '--priority', '1')).toContain('is running');
  p.release('work');
  await p.reaches('t', 'complete');
  expect(await refused(p, 1, 't', '--verify', 'false')).toContain('agents revise t');
  expect(await refused(p, 1, 't', '--after', 'other')).toContain('has been built on');
  expect((await p.ok('edit', 't', '--priority', '1')).stderr).toContain('still complete');
});

test('work that waits for its review goes through verify again for a new command, and to its agent for a new prompt', async () => {
  const providers = { a: 'echo x >> x; echo done', b: 'echo "VERDICT: APPROVED"' };
  const p = project({ providers, git: true, settings: { review: true, verify: 'true' } });
  await p.ok('providers', 'down', 'b', '30m');
  for (const id of ['verify', 'prompt']) p.queue(id);
  await p.ok('run');
  await expect.poll(() => ['verify', 'prompt'].map((id) => p.task(id).step)).toEqual(['review', 'review']);
  await p.ok('edit', 'verify', '--verify', 'test -e x');
  await p.ok('edit', 'prompt', '--prompt', 'Something else');
  await p.ok('providers', 'up', 'b');
  await p.ok('wait', 'verify', 'prompt');
  expect(p.story('verify')).toEqual(['a ok', 'verify ok', 'verify ok', 'b approved']);
  expect(p.story('prompt')).toEqual(['a ok', 'verify ok', 'a ok', 'verify ok', 'b approved']);
});

test('a task that failed through its parent comes back when it no longer follows that', async () => {
  const p = project();
  p.queue('parent', { status: 'failed' });
  p.queue('t', { after: ['parent'] });
  await p.ok('run');
  await p.reaches('t', 'failed');
  await p.ok('edit', 't', '--no-after');
  await p.reaches('t', 'complete');
});

test('the editor changes only what was typed, however it saves the file', async () => {
  const p = project();
  const at = new Date(Date.now() + 9_876_543).toISOString();
  p.queue('t', { prompt: `${HARD}\n`, at, verify: 'echo "a"', chain: ['b'] });
  expect((await p.ok('edit', 't', editor(p, 'true'))).stdout).toContain('unchanged');
  expect((await p.ok('edit', 't', editor(p, ': > "$2"'))).stdout).toContain('unchanged');
  await p.ok(
    'edit',
    't',
    editor(p, String.raw`sed -i -e 's/^priority.*/priority = 3/; /^chain/d; s/$/\r/; 1s/^/\xef\xbb\xbf/' "$2"`),
  );
  expect(p.task('t')).toMatchObject({ prompt: `${HARD}\n`, at, verify: 'echo "a"', priority: 3 });
  expect(p.task('t').chain).toBeUndefined();
  await p.ok('edit', 't', editor(p, 'echo "Only a prompt." > "$2"'));
  expect(p.task('t')).toMatchObject({ prompt: 'Only a prompt.', at, priority: 3 });
  expect(fs.readdirSync(p.file('agents/run')).filter((name) => name.startsWith('edit'))).toEqual([]);
});

test.each([
  ['s/^priority.*/priority = high/', 2, /edit-t.md:4: not valid TOML/],
  ['s/^priority.*/priorty = 1/', 2, /edit-t.md:4: .*Did you mean 'priority'/],
  ['s/^after.*/after = ["t"]/', 1, /cycle/],
  ['1d', 2, /between two \+\+\+ lines/],
  ['$q3', 1, /exited with status 3/],
])('after the slip %s, the next edit goes on from the text that was typed', async (slip, exitCode, message) => {
  const p = project();
  p.queue('t');
  const said = await refused(p, exitCode, 't', editor(p, `echo "Typed with care." >> "$2"; sed -i '${slip}' "$2"`));
  expect(said).toMatch(message);
  expect(said).toContain('Your text is kept in agents/run/edit-t.md');
  expect(p.task('t').prompt).toBe('do t');
  await p.ok('edit', 't', editor(p, `sed -i -n '$p' "$2"`));
  expect(p.task('t').prompt).toBe('Typed with care.');
});

test('text is kept when the task starts while the editor is open', async () => {
  const p = project({ providers: { a: 'pause work; echo done' } });
  p.queue('t');
  const said = await refused(p, 1, 't', editor(p, 'echo "Typed with care." >> "$2"; agents run'));
  expect(said).toContain('is running');
  expect(p.read('agents/run/edit-t.md')).toContain('Typed with care.');
});
