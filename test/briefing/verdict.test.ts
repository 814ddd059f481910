import { expect, test } from 'vitest';
import { readVerdict } from '../../src/briefing/verdict.ts';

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
  'VERDICT: APPROVED\nVERDICT: REJECTED\nVERDICT: $',
])('%j is a verdict', (answer) => {
  expect(readVerdict(answer.replace('$', 'APPROVED'))).toBe('approved');
  expect(readVerdict(answer.replace('$', 'Rejected'))).toBe('rejected');
});

test.each([
  '',
  'APPROVED',
  'VERDICT: APPROVED\nBut wait.',
  'VERDICT: NOT APPROVED',
  'VERDICT: APPROVED if the tests are added',
  'VERDICT: APPROVED or VERDICT: REJECTED',
  'VERDICT: APPROVED?',
  'I cannot say VERDICT: APPROVED',
  '~~VERDICT: APPROVED~~',
])('%j is none', (answer) => {
  expect(readVerdict(answer)).toBeUndefined();
});
