import { expect, test } from 'vitest';
import { rulingOf } from '../../src/workflows/pipeline.ts';
import { filesOn, goalProject, TEAM_MEMBER } from '../support/goal.ts';
import { startModelApi } from '../support/model-api/server.ts';
import { printedBy, runProgram } from '../support/program.ts';
import { createProject } from '../support/project.ts';

const APPROVE = 'echo "It is sound."; echo "**Verdict: Approved**"';
const REJECT = `printf 'It leaks.\\n\\n## Required fixes\\n1. Close the file.\\n2. Test it.\\n\\nVERDICT: REJECTED\\n'`;
const roles = (lead, other = 'exit 1') => `
case $AGENTS_TASK_ID in
  *-build*) ${other} ;;
  *-lead) mark ran; ${lead} ;;
  *) mark ran; mark access $AGENTS_ACCESS; echo "output of \${AGENTS_TASK_ID#*.}" ;;
esac`;
const stages = (p) => p.marks('ran').map((id) => id.split('.')[1]);

test('five read-only stages each get what they need, and an approval gives the deliverable', async () => {
  const p = createProject({ providers: { a: 'limit', b: roles(APPROVE) } });
  const { stdout, stderr } = await p.ok('pipeline', 'a rate limiter');
  expect(stages(p)).toEqual(['1-analyst', '1-architect', '1-coder', '1-qa', '1-lead']);
  expect(new Set(p.marks('access'))).toEqual(new Set(['read-only']));
  expect(p.briefing(p.marks('ran')[3], 1).match(/a rate limiter|output of \S+/g)).toEqual([
    'a rate limiter',
    'output of 1-analyst',
    'output of 1-coder',
  ]);
  expect(stdout).toMatch(/^APPROVED\n\nIt is sound\.\n\n# Deliverable\n\n## Analyst.*output of 1-qa\n$/s);
  expect(stderr).toMatch(/"Analyst" goes to b.*QA is done \(stage 4 of 5\)/s);
  expect(p.read(stderr.match(/Saved as (.*)/)[1])).toContain(stdout);
});

test('a rejection exits 1 with its fixes', async () => {
  const p = createProject({ providers: { a: roles(REJECT) } });
  const { exitCode, stdout } = await p.agents('pipeline', 'x', '--json', '--build');
  expect([exitCode, JSON.parse(stdout)]).toEqual([
    1,
    {
      verdict: 'rejected',
      reasoning: 'It leaks.',
      deliverable: expect.any(String),
      fixes: ['Close the file.', 'Test it.'],
    },
  ]);
  const [reported] = (await p.json('report')).tasks;
  expect(reported).toMatchObject({ group: 'attention', verdict: 'rejected' });
  expect((await p.agents('wait', reported.taskId)).exitCode).toBe(1);
});

test.each([
  ['Bad.\n**Required fixes:**\n- one\n  more\n- two\n\nThanks.\nVERDICT: REJECTED', 'Bad.', ['one\n  more', 'two']],
  ['Bad:\n1) one\n2) two\n`verdict: rejected`', 'Bad:\n1) one\n2) two', ['one', 'two']],
  [
    '## Reasoning\nMy verdict rests on this.\nVERDICT: REJECTED',
    'My verdict rests on this.',
    ['My verdict rests on this.'],
  ],
])('finds the fixes in %j', (result, reasoning, fixes) => {
  expect(rulingOf({ taskId: 'p', stages: [{ name: 'lead' }] }, [{ taskId: 'p.1-lead', result }])).toMatchObject({
    reasoning,
    fixes,
  });
});

test('no verdict is never an approval, and a retry repeats only that stage', async () => {
  const p = createProject({ providers: { a: roles('echo "Looks APPROVED to me."') } });
  const { exitCode, stdout, stderr } = await p.agents('pipeline', 'x');
  expect([exitCode, stdout]).toEqual([1, '']);
  const id = stderr.match(/no verdict.*agents retry (\w+)/)[1];
  p.configure({ providers: { a: roles(APPROVE) } });
  await p.ok('retry', id);
  expect((await p.ok('wait', id)).stdout).toContain('APPROVED');
  expect(stages(p).slice(4)).toEqual(['1-lead', '1-lead', '1-lead']);
});

test('--rounds feeds the fixes back in, and --build makes a goal of the approved design', async () => {
  const lead = `case $AGENTS_TASK_ID in *.1-*) ${REJECT} ;; *) ${APPROVE} ;; esac`;
  const p = goalProject({ a: 'touch a' }, { providers: { a: roles(lead, TEAM_MEMBER) } });
  const { stdout } = await p.ok('pipeline', 'a rate limiter', '--rounds', '3', '--build');
  const id = p.marks('ran')[0].split('.')[0];
  expect(stages(p).filter((name) => name.endsWith('lead'))).toEqual(['1-lead', '2-lead']);
  expect(p.briefing(`${id}.2-coder`, 1)).toMatch(/1\. Close the file.*output of 2-architect.*output of 1-coder/s);
  expect(p.briefing(`${id}-build.plan`, 1)).toContain('output of 2-architect');
  expect(stdout).toContain('1/1 tasks done');
  expect(filesOn(p, `agents/${id}-build`)).toEqual(['README.md', 'a']);
});

test("the stages are the project's to change", async () => {
  const p = createProject({ providers: { a: roles(APPROVE), b: `mark model $AGENTS_MODEL; ${roles(APPROVE)}` } });
  p.write('agents/pipelines/default.toml', 'stages = ["analyst", "qa", "lead"]\n[roles.qa]\nchain = "b:big"');
  p.write('agents/pipelines/Quick.toml', 'stages = ["lead"]\n[roles.lead]\ninstructions = "Judge it."');
  await p.ok('pipeline', 'x');
  await p.ok('pipeline', 'x', '--pipeline', 'quick');
  expect([stages(p), p.marks('model')]).toEqual([['1-analyst', '1-qa', '1-lead', '1-lead'], ['big']]);

  for (const [text, message] of [
    ['[roles.qa]\nchain = "bb"', "role 'qa': Unknown provider"],
    ['[roles.analist]\nchain = "b"', "default.toml:1: role 'analist' is not in stages. Did you mean 'analyst'?"],
    ['[roles.qa]\nneeds = ["lead"]', "default.toml:2: 'lead' is not a stage before 'qa'"],
  ]) {
    p.write('agents/pipelines/default.toml', text);
    expect(await p.agents('pipeline', 'x')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  }
});

test('it runs on an API key alone', async () => {
  const server = await startModelApi();
  server.anthropic.script({ text: 'Fine.\nVERDICT: APPROVED' });
  const p = createProject();
  Object.assign(p.env, { ANTHROPIC_API_KEY: 'invented-key', ANTHROPIC_BASE_URL: server.url });
  expect((await p.json('pipeline', 'x')).verdict).toBe('approved');
  expect(server.anthropic.requests).toHaveLength(5);
});

test("the library runs it on the caller's own provider", async () => {
  const program = `
    const queue = await open({ providers: [{ name: 'mine', run: () => 'Fine.\\nVERDICT: APPROVED' }] });
    let finished = 0;
    const { verdict, reasoning } = await queue.pipeline('x', { onEvent: ({ type }) => (finished += type === 'finished') });
    print([verdict, reasoning, finished]);`;
  expect(await printedBy(runProgram(createProject(), program))).toEqual([['approved', 'Fine.', 6]]);
});
