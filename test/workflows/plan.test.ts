import { expect, test } from 'vitest';
import { readPlan } from '../../src/workflows/plan.ts';

const task = (id, more) => ({
  id,
  title: id,
  prompt: 'use {braces} and "quotes" and ```fences```',
  skill: 'code',
  after: [],
  ...more,
});
const json = (...tasks) => JSON.stringify({ tasks }, null, 1);
const PLAN = json(task('a'), task('b', { after: ['a'] }));

test.each([
  ['alone', PLAN],
  ['fenced', `Here it is:\n\n\`\`\`json\n${PLAN}\n\`\`\`\n\nGood luck {really}.`],
  ['among prose with braces and quotes', `It's a "small {job. The config is {"a": 1}. ${PLAN} That is all }`],
  ['after a draft', `${json(task('x'))}\nOn second thoughts:\n${PLAN}`],
  ['wrapped', `{"plan": ${PLAN}}`],
  ['with CRLF and another letter case', PLAN.replaceAll('\n', '\r\n').replaceAll('"code"', '"Code"')],
])('reads a plan %s', (_name, answer) => {
  expect(readPlan(answer)).toEqual(JSON.parse(PLAN).tasks);
});

test('ids may be numbers, and a title and parents may be left out', () => {
  expect(
    readPlan(
      '{"tasks": [{"id": 1, "prompt": "x", "skill": "docs"}, {"id": 2, "prompt": "y", "skill": "test", "after": [1]}]}',
    ),
  ).toMatchObject([{ id: '1' }, { after: ['1'] }]);
});

test.each([
  ['I would do it in three steps.', 'no JSON object'],
  [PLAN.slice(0, -20), 'not valid JSON'],
  [`${PLAN}\nOr rather: {"tasks": [1,]}`, 'not valid JSON'],
  [json(), 'is empty'],
  [json(task('a', { skill: 'cooking' })), 'must be one of code'],
  [json(task('a', { prompt: undefined })), "'tasks.0.prompt' is missing"],
  [json(task('a'), task('a')), "two tasks have the id 'a'"],
  [json(task('a', { after: ['z'] })), "after 'z'"],
  [json(task('ok'), task('a', { after: ['b'] }), task('b', { after: ['a', 'ok'] })), 'cycle among a, b'],
  [json(task('a', { after: ['a'] })), 'cycle'],
  [json(...Array.from({ length: 51 }, (_, n) => task(`t${n}`))), 'more than 50'],
])('says what is wrong with plan %#', (answer, reason) => {
  expect(readPlan(answer)).toContain(reason);
});
