import { expect, test } from 'vitest';
import { readVerdict, withoutVerdict } from '../../src/briefing/verdict.ts';

test.each([
  'VERDICT: $',
  'Findings.\r\n\r\nverdict:$\r\n\r\n',
  '**VERDICT: $**',
  '## **Verdict**: _$_.',
  '- `VERDICT: $`',
  '3. VERDICT: [$]',
  '> "VERDICT: $"',
  '<b>VERDICT: $</b>',
  '✅ VERDICT: $',
  '\x1b[1mVERDICT: $\x1b[0m',
  '```\nVERDICT: $\n```',
  'VERDICT: $\n\n---',
  'VERDICT: $\n\nThanks for the clear tests.',
  'VERDICT: $ (two nits)',
  'VERDICT: $ - no changes required',
  'VERDICT: $ (two nits, but nothing blocking)',
  'VERDICT: $ (tests pass after the change)',
  'Final verdict: $ - see above',
  '## Verdict\n\n**$**',
  'VERDICT: $\n```\nVERDICT: unsure\n```\nThat is from the diff.',
  'VERDICT: APPROVED\nVERDICT: REJECTED\nVERDICT: $',
])('%j is a verdict', (answer) => {
  expect(readVerdict(answer.replace('$', 'APPROVED'))).toBe('approved');
  expect(readVerdict(answer.replace('$', 'Rejected'))).toBe('rejected');
});

test.each([
  '',
  'APPROVED',
  '```\nVERDICT: APPROVED\n```\nThat line is in the diff.',
  'VERDICT: APPROVED\nVERDICT: unsure',
  'VERDICT: APPROVED/REJECTED',
  'VERDICT: APPROVED WITH RESERVATIONS: do not merge yet',
  'VERDICT: PASSED tests, needs changes',
  'VERDICT: APPROVED after the leak is fixed',
  'VERDICT: REJECTED or APPROVED',
  'VERDICT: APPROVED, but the leak must be fixed first',
  'VERDICT: approved with required changes',
  'VERDICT: APPROVED if the tests are added',
  'VERDICT: APPROVED or VERDICT: REJECTED',
  'VERDICT: APPROVED?',
  'I cannot say VERDICT: APPROVED',
  '~~VERDICT: APPROVED~~',
])('%j is none', (answer) => {
  expect(readVerdict(answer)).toBeUndefined();
});

test.each([
  ['approved', ['APPROVE', 'Accepted', 'LGTM', 'approved with nits', 'APPROVED_WITH_NITS', 'PASS']],
  [
    'rejected',
    ['REJECT', 'REQUEST_CHANGES', 'changes-requested', 'Needs work', 'NOT APPROVED', 'REJECTED: is it tested?'],
  ],
])('other spellings are %s', (verdict, spellings) => {
  expect(spellings.map((spelling) => readVerdict(`VERDICT: ${spelling}`))).toEqual(spellings.map(() => verdict));
});

test("a reviewer's remarks are its answer less the verdict, unless that has one of its own", () => {
  expect(withoutVerdict('Fine.\nVERDICT: APPROVED\nOne nit.', { keepAside: true })).toBe('Fine.\nOne nit.');
  expect(withoutVerdict('VERDICT: APPROVED (two nits)', { keepAside: true })).toBe('VERDICT: APPROVED (two nits)');
});
