import { expect, test } from 'vitest';
import { accountFormat, questionIn, readSaid, withSaid } from '../../src/briefing/account.ts';

test.each([
  'LEFT: the `csv` tests',
  'left:the `csv` tests\r\n',
  '**LEFT:** the `csv` tests',
  '**Left**: the `csv` tests',
  '**LEFT: the `csv` tests**',
  '- `LEFT:` the `csv` tests',
  '2. __LEFT:__ the `csv` tests',
  '> ⚠️ LEFT: the `csv` tests',
  '<b>LEFT:</b> the `csv` tests',
  '## Left\n\n- the `csv` tests',
  'LEFT:\n* the `csv` tests',
  'Not done: the `csv` tests',
])('%j is a part that was left', (line) => {
  expect(readSaid(`Added the exporter.\n\n${line}`)).toEqual({
    summary: 'Added the exporter.',
    left: ['the `csv` tests'],
  });
});

test.each([
  '```\nLEFT: the tests\n```',
  '````md\n```\nLEFT: the tests\n```\n````',
  '~~~css\nleft: 0;\n~~~',
  'I have left: nothing.',
  'Leftover: a file',
  '~~LEFT: the tests~~',
])('%j is only prose', (answer) => {
  expect(readSaid(answer)).toEqual({ summary: answer });
});

test.each([
  'none',
  'Nothing.',
  'N/A',
  '(none)',
  '-',
  'nothing left',
  'nothing, all done.',
  'None — everything is implemented.',
  'none at this time.',
])('"%s" after a label says that there is none', (word) => {
  expect(readSaid(`LEFT: ${word}\nQUESTION: ${word}`)).toEqual({ summary: '', left: [], question: [] });
});

test.each(['None of the tests', 'nothing works yet', 'no docs', 'Nothing, except the docs'])(
  '"%s" is something',
  (words) => {
    expect(readSaid(`LEFT: ${words}`).left).toEqual([words]);
  },
);

test('an answer that says NOT DONE, or that repeats its briefing, is taken for what it is', () => {
  expect(readSaid('**NOT DONE.** The API is missing.').left).toEqual(['NOT DONE. The API is missing.']);
  const briefing = accountFormat({ taskId: 't', attempts: [] }).join('\n\n');
  expect(briefing).toContain('QUESTION:');
  expect(readSaid(briefing)).toEqual({ summary: briefing });
});

test('a repair adds to the account, and only its own word finishes what was left', () => {
  const after = (...answers) => answers.reduce((account, answer) => withSaid(account, readSaid(answer)), undefined);
  const first = 'Added CSV.\nASSUMED: UTF-8\nLEFT: quoting\nCOMMIT: `feat: add CSV`';
  expect(after(first, 'Fixed a typo.\nASSUMED: UTF-8\nCommit: 3f2a1c9')).toEqual({
    summaries: ['Added CSV.', 'Fixed a typo.'],
    assumed: ['UTF-8'],
    left: ['quoting'],
    commit: 'feat: add CSV',
  });
  expect(after(first, 'Added CSV. It quotes.\nLEFT: nothing')).toMatchObject({
    summaries: ['Added CSV. It quotes.'],
    left: [],
  });
  const { summaries } = after(...Array.from({ length: 20 }, (_, n) => `Step ${n}.`));
  expect([summaries.length, summaries[0], summaries.at(-1)]).toEqual([6, 'Step 0.', 'Step 19.']);
});

test('a question mark is a question only when nothing was changed', () => {
  const said = readSaid('I looked.\n\nWhich separator do you want?');
  expect([questionIn(said, false), questionIn(said, true)]).toEqual(['Which separator do you want?', undefined]);
  expect(questionIn(readSaid('QUESTION: Which?\n- comma\n- tab'), true)).toBe('Which?\ncomma\ntab');
});
