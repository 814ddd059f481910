import { execa } from 'execa';
import { expect, test } from 'vitest';
import { attempt, complete, plan, refused, reported, rewrite, subjects } from '../support/branches.ts';
import { startConsole } from '../support/console.ts';
import { connect } from '../support/mcp.ts';
import { createProject, PACKAGE } from '../support/project.ts';
import { ADD, BROKEN, codes, createSuite, says, writes } from '../support/suite.ts';

const ASKS = 'if grep -q "Use tabs"; then touch x; else echo "**Question:** Which separator?"; exit; fi';

test('the report has the account of the whole work, and its COMMIT line names the commit', async () => {
  const p = createSuite();
  const first =
    writes({ 'src/calc.sh': BROKEN, x: '' }) +
    says(`Added x. ${'Much more. '.repeat(30)}End.\nASSUMED: <b>whole</b> numbers\nCOMMIT: feat: add x`);
  await complete(p, {
    t: `if grep -q "does not pass"; then ${writes({ 'src/calc.sh': ADD })}${says('Fixed a typo.')}; fi\n${first}`,
  });
  expect((await reported(p)).t).toMatchObject({
    group: 'ready',
    summary: expect.stringMatching(/^Added x.*End\.\n\nThen: Fixed a typo\.$/),
    assumed: ['<b>whole</b> numbers'],
    question: null,
  });
  const { stdout } = await p.ok('report');
  expect(stdout).toMatch(/"Added x\. Much more.*…"\s+Assumed: <b>whole<\/b> numbers/s);
  expect(stdout).not.toContain('End.');
  expect((await p.ok('report', '--markdown')).stdout).toContain('Assumed: \\<b\\>whole');
  await p.ok('merge', 't');
  expect(subjects(p)[0]).toBe('feat: add x');
});

test('work that is left is not ready in any face, until a revision finishes it', async () => {
  const p = createSuite();
  const { stdout } = await complete(p, { t: `touch x${says('Began.\nLEFT: the docs')}` });
  const warning = { code: 'partial', message: 'not finished: the docs', files: [] };
  expect((await reported(p)).t).toMatchObject({ group: 'attention', warnings: [warning] });
  for (const text of [
    stdout,
    ...(await Promise.all([['report'], ['status'], ['status', 't']].map(async (args) => (await p.ok(...args)).stdout))),
  ])
    expect(text).toContain(warning.message);
  expect((await (await connect(p, 'mine')).call('list_tasks')).tasks[0].warnings).toEqual([warning]);
  expect((await (await startConsole(p)).get('tasks/t')).warnings).toEqual([warning]);
  const { open } = await import(`${PACKAGE}/dist/index.mjs`);
  expect(await (await open({ dir: p.file('agents') })).warnings('t')).toEqual([warning]);

  rewrite(p, 't', 'touch y');
  await p.ok('revise', 't', '--wait');
  expect((await reported(p)).t.group).toBe('attention');
  await p.ok('revise', 't', 'write the docs', '--wait');
  expect(p.briefing('t', 5)).toContain('the docs. Name again whatever of it is still not done.');
  expect((await reported(p)).t).toMatchObject({ group: 'ready', warnings: [] });
});

test('a question parks its task and its child, tells the hook, and the answer resumes it', async () => {
  const p = createSuite({ settings: { notify: ['hook'] } });
  p.program('hook', 'cat >> "$TEST_ROOT/signals/events"');
  plan(p, { asks: ASKS, child: { script: 'touch y', after: ['asks'] }, free: 'touch z' });
  expect(await refused(p, 'run', '--wait')).toContain('asks "Which separator?"; answer with: agents answer asks');
  expect(['asks', 'child', 'free'].map((id) => p.task(id).status)).toEqual(['pending', 'pending', 'complete']);
  expect((await reported(p)).asks).toMatchObject({ group: 'attention', question: 'Which separator?' });
  await expect
    .poll(() => p.marks('events').map((line) => JSON.parse(line)))
    .toContainEqual(expect.objectContaining({ event: 'question', taskId: 'asks', question: 'Which separator?' }));

  expect(await refused(p, 'answer', 'free', 'x')).toContain('is not waiting for an answer');
  expect(await refused(p, 'answer', 'asks', 'x', { env: { AGENTS_TASK_ID: 'free' } })).toContain(
    'for the user to answer',
  );
  expect((await p.agents('answer', 'asks', ' ')).exitCode).toBe(2);
  await p.ok('answer', 'asks', 'Use tabs; $(not a command)');
  await p.reaches('child', 'complete');
  expect(p.briefing('asks', 2)).toMatch(/Which separator\?.*Use tabs; \$\(not a command\)/s);
  expect((await reported(p)).asks).toMatchObject({ group: 'ready', question: null, summary: 'done' });
});

test('MCP, the console and the library answer too', async () => {
  const p = createSuite();
  await attempt(p, { one: ASKS, two: ASKS, three: ASKS });
  const { call } = await connect(p, 'mine');
  expect((await call('list_tasks')).tasks[0].question).toBe('Which separator?');
  await call('answer_task', { taskId: 'one', text: 'Use tabs' });
  await (await startConsole(p)).api('tasks/two/answer', { text: 'Use tabs' });
  p.write(
    '../answer.mjs',
    `import { open } from '${PACKAGE}/dist/index.mjs'; await (await open()).answer('three', 'Use tabs');`,
  );
  await execa(process.execPath, ['../answer.mjs'], { cwd: p.path, env: p.env, extendEnv: false });
  await p.ok('wait', 'one', 'two', 'three');
});

test('an answer that ends in a question parks only a queued job that changed nothing', async () => {
  const p = createSuite();
  const asks = says('I looked.\n\nShall I use tabs?');
  await attempt(p, {
    idle: asks,
    worked: `touch x${asks}`,
    here: { script: asks, here: true },
    reader: { script: asks, agent: 'orchestrator', chain: ['a'] },
  });
  expect(['idle', 'worked', 'here', 'reader'].map((id) => p.task(id).question ?? p.task(id).status)).toEqual([
    'Shall I use tabs?',
    'complete',
    'complete',
    'complete',
  ]);
});

test('a task that someone waits for is never parked, and its question keeps it from being ready', async () => {
  const p = createProject({ git: true, providers: { a: 'touch x; echo "QUESTION: Which?"' } });
  const id = await p.start('work', '--wait');
  expect(p.briefing(id, 1)).not.toContain('QUESTION');
  expect((await reported(p))[id]).toMatchObject({
    status: 'complete',
    group: 'attention',
    flags: ['not verified', 'not finished: it asked: Which?'],
  });
});

test('a secret from a copied file or a withheld key is found, and is never repeated', async () => {
  const p = createSuite({ settings: { copy: ['.env'] }, files: { '.gitignore': '.env\n' } });
  p.write(
    '.env',
    'export API_TOKEN="invented token value"\r\nURL=http://localhost:3000/api\nDB=postgres://me:invented-password@db/app\nMODE=development-mode\n',
  );
  p.env.ANTHROPIC_API_KEY = 'invented-vendor-key';
  await complete(p, {
    token: `echo "invented token value" > a${says('I used invented token value.')}`,
    password: 'echo invented-password > b',
    vendor: 'echo invented-vendor-key > c',
    plain: 'echo http://localhost:3000/api development-mode > d',
  });
  delete p.env.ANTHROPIC_API_KEY;
  const rows = await reported(p);
  for (const [id, file] of Object.entries({ token: 'a', password: 'b', vendor: 'c' }))
    expect(rows[id]).toMatchObject({ group: 'attention', warnings: [{ code: 'secret', files: [file] }] });
  expect(rows.plain.group).toBe('ready');
  expect(JSON.stringify([rows, p.task('token')])).not.toContain('invented');
});

test('a link out of the project needs attention even when it is committed by hand', async () => {
  const p = createSuite();
  await complete(p, { t: 'touch x' });
  const { path } = await p.json('open', 't');
  p.git('-C', path, '-c', 'alias.link=!ln -s /etc settings && git add settings && git commit -qm Link', 'link');
  const { t } = await reported(p);
  expect([t.group, codes(t)]).toEqual(['attention', ['later-commits', 'link-outside']]);
});

test("a write in the user's checkout is told from a read, a refused write and the user's own edit", async () => {
  const p = createProject({ git: true });
  const call = (name, input) =>
    `echo '${JSON.stringify({ type: 'assistant', message: { content: [{ type: 'tool_use', name, input }] } })}'`;
  const script = [
    call('Write', { file_path: p.file('a file') }),
    call('Bash', { command: `echo x > ${p.file('by-shell')}` }),
    call('Bash', { command: `cd ${p.path} && rm README.md` }),
    call('Edit', { file_path: p.file('refused') }),
    call('Read', { file_path: p.file('users-own') }),
    call('Write', { file_path: p.file('agents/workspace/t/own') }),
    `touch own; cd "${p.path}"; touch "a file" by-shell users-own; rm README.md`,
    `echo '${JSON.stringify({ type: 'result', subtype: 'success', result: 'done' })}'`,
  ];
  p.program('claude', script.join('\n'));
  p.queue('t', { chain: ['claude'] });
  await p.ok('wait', 't');
  const { t } = await reported(p);
  expect([t.group, t.warnings.at(-1).code, t.warnings.at(-1).files.sort()]).toEqual([
    'attention',
    'checkout-changed',
    ['README.md', 'a file', 'by-shell'],
  ]);
});
