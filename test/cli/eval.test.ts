import fs from 'node:fs';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { ANSWERS } from '../support/eval-answers.ts';
import { createProject, isRunning } from '../support/project.ts';

const RIGHT = `echo '{"sum": 4}'`;
const WRONG = `echo '{"sum": 5}'`;

/** A project whose only cases are q1 to q<count>. */
function withCases(providers, count = 1, fields = { facts: { sum: 4 } }) {
  const p = createProject({ providers });
  p.write('agents/config.toml', 'parallel = 1');
  for (const name of Object.keys(ANSWERS)) p.write(`agents/evals/${name}.toml`, 'skip = true');
  for (let n = 1; n <= count; n++)
    p.write(`agents/evals/q${n}.toml`, stringify({ skill: 'research', prompt: `Question ${n}.`, ...fields }));
  return p;
}

const saved = async (p, name) => (await p.json('providers')).find((each) => each.name === name).scores;
const leftovers = (p) => [
  ...fs.readdirSync(p.file('agents/workspace')).filter((name) => name !== '.gitignore'),
  ...fs.readdirSync(p.env.TMPDIR),
];

test('scores the built-in cases from what each provider wrote, and shows it only their files', async () => {
  const p = createProject({
    git: true,
    settings: { verify: 'false' },
    providers: {
      good: 'mark saw "$(ls -A)"; for file in *; do cp "$TEST_ROOT/answers/$file" .; done; echo done',
      idle: 'echo done',
    },
  });
  for (const name of ['code-csv', 'code-free-time', 'code-pool'])
    for (const [file, text] of Object.entries(ANSWERS[name].right.files)) p.write(`../answers/${file}`, text);
  const { stdout, stderr } = await p.ok('eval', '--skill', 'code');
  expect(stdout).toMatch(/^Provider +code\ngood +3\/3\nidle +0\/3\n/);
  expect(stderr).toContain('good code-csv: passed');
  expect(stderr).toMatch(/idle code-csv: failed \(.*wrong rows/);
  expect(p.marks('saw').sort()).toEqual(['csv.mjs', 'pool.mjs', 'slots.mjs']);
  expect(await saved(p, 'good')).toEqual({ code: { passed: 3, cases: 3 } });
  expect(leftovers(p)).toEqual([]);
  expect([p.git('status', '--porcelain'), p.git('branch')]).toEqual(['', '* main']);
});

test('a fault is "not run": nobody else takes the case, and the earlier result stays', async () => {
  const p = withCases({ a: RIGHT, b: `mark b; ${RIGHT}` }, 3);
  await p.ok('eval', 'a');
  p.configure({ providers: { a: { script: 'mark a; limit', max_parallel: 1 }, b: `mark b; ${RIGHT}` } });
  const { exitCode, stdout } = await p.agents('eval', 'a');
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/a +not run\n +3 of 3 not run: /);
  expect([p.marks('a').length, p.marks('b').length]).toEqual([1, 0]);
  expect(await saved(p, 'a')).toEqual({ research: { passed: 3, cases: 3 } });
  expect(leftovers(p)).toEqual([]);
});

test('a crash is a failure, and replaces the earlier result', async () => {
  const p = withCases({ a: RIGHT });
  await p.ok('eval');
  p.configure({ providers: { a: 'echo broke >&2; exit 3' } });
  expect(await p.json('eval')).toMatchObject([
    {
      name: 'a',
      saved: true,
      scores: { research: { passed: 0, cases: 1, notRun: 0 } },
      cases: [{ name: 'q1', result: 'failed', reason: expect.stringContaining('broke') }],
    },
  ]);
  expect(await saved(p, 'a')).toEqual({ research: { passed: 0, cases: 1 } });
});

test("another model's score is shown, and not saved as the provider's", async () => {
  const p = withCases({ a: { script: `[ "$AGENTS_MODEL" = big ] && ${RIGHT} || ${WRONG}`, model: 'small' } });
  await p.ok('eval', 'a:small');
  expect((await p.ok('eval', 'a:big')).stdout).toMatch(/a:big +1\/1\n +Not saved/);
  expect(await saved(p, 'a')).toEqual({ research: { passed: 0, cases: 1 } });
});

test('two cases run at once on a provider, and Ctrl-C cancels them and keeps what was scored', async () => {
  const p = withCases({ a: `grep -q 'Question 1' || { mark began $$; pause never; }; ${RIGHT}` }, 5);
  const running = p.agents('eval', '--json');
  const pids = await p.marked('began', 2);
  running.kill('SIGINT');
  const { exitCode, stdout } = await running;
  expect(exitCode).toBe(130);
  const [{ scores, cases }] = JSON.parse(stdout);
  expect(scores).toEqual({ research: { passed: 1, cases: 1, notRun: 4 } });
  const statuses = cases.map(({ taskId }) => taskId && p.task(taskId).status);
  expect(statuses).toEqual(['complete', 'cancelled', 'cancelled', null, null]);
  expect(pids.filter(isRunning)).toEqual([]);
  expect(await saved(p, 'a')).toEqual({ research: { passed: 1, cases: 1 } });
  expect(leftovers(p)).toEqual([]);
});

test('Ctrl-C ends a check that is running', async () => {
  const check = "import fs from 'node:fs'; fs.writeFileSync('pid', String(process.pid)); setInterval(() => {}, 1000);";
  const p = withCases({ a: RIGHT }, 1, { check, check_timeout: '1h' });
  const running = p.agents('eval');
  const pid = () => p.read(`${p.env.TMPDIR}/${fs.readdirSync(p.env.TMPDIR)[0]}/case/pid`);
  await expect.poll(pid).toMatch(/\d/);
  const checker = pid();
  running.kill('SIGINT');
  expect((await running).exitCode).toBe(130);
  expect(isRunning(checker)).toBe(false);
  expect(await saved(p, 'a')).toEqual({});
  expect(leftovers(p)).toEqual([]);
});

test('`stop` ends the evaluation', async () => {
  const p = withCases({ a: 'mark began; pause never' }, 4);
  const running = p.agents('eval');
  const ids = await p.marked('began', 2);
  await p.ok('stop');
  const { exitCode, stderr } = await running;
  expect(exitCode).toBe(1);
  expect(stderr).toContain('The daemon was stopped');
  expect(p.marks('began').map((id) => p.task(id).status)).toEqual(ids.map(() => 'cancelled'));
  expect(leftovers(p)).toEqual([]);
});

test('wrong input is exit 2, before anything runs', async () => {
  const p = withCases({ a: 'mark a' });
  const refused = async (args, message) =>
    expect(await p.agents('eval', ...args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  await refused(['--skill', 'reviw'], /Unknown skill 'reviw'.*'review'/);
  await refused(['--skill', 'docs'], /no cases for docs/);
  await refused(['nobody'], /nobody/);
  p.write('agents/evals/q2.toml', 'prompt = "x"\nskill = "cooking"');
  await refused([], /q2.toml:2: 'skill' must be one of/);
  expect(p.marks('a')).toEqual([]);
});
