import { describe, expect, test } from 'vitest';
import { read } from '../support/lists.ts';

describe('spec-kit', () => {
  const PLAN = `# Tasks: Loans
## Format
- **[P]**: may run beside others, says the LEGEND
## Phase 1: Setup
- [x] T001 Make the FOLDER
- [ ] T002 Make the TABLE
- [x] T003 Make the INDEX
## Phase 2: User Story 1 - Renewals (Priority: P1)
**Goal**: A loan can be renewed
### Tests for User Story 1 (optional)
- [ ] T004 [P] [US1] Write the CHECK
### Implementation for User Story 1
- [ ] T005 [P] [US1] Add the BUTTON
- [ ] **T006** [US1] [P] Add the ROUTE
  in api/renew.ts
  - [ ] it refuses a third
- [ ] T007 [US1] Move the DATE
## Phase 3: User Story 2 - Fines (Priority: P2)
- [ ] T008 [US2] Show the FINE
## Phase 4: Polish
- [ ] T009 Write the GUIDE
## Validation checklist
- [ ] Every task is EXACT
`;

  test('phases go in order, stories side by side, and [P] tasks together under one heading', () => {
    const { format, order, leftOut, items } = read(PLAN);
    expect(format).toBe('spec-kit');
    expect(order).toEqual([
      'TABLE',
      'CHECK < TABLE',
      'BUTTON < CHECK',
      'ROUTE < CHECK',
      'DATE < BUTTON ROUTE',
      'FINE < TABLE',
      'GUIDE < DATE FINE',
    ]);
    expect(Object.keys(leftOut)).toEqual(['FOLDER', 'INDEX', 'EXACT', 'LEGEND']);
    expect(items[3]).toMatchObject({
      prompt: expect.stringMatching(/ROUTE\nin api\/renew.ts\n- \[ \] it refuses a third$/),
      context: expect.stringMatching(/spec\.md.*A loan can be renewed/s),
    });
  });

  test('what a task says that it depends on is followed too', () => {
    const depending = (ids) => read(PLAN.replace('the FINE', `the FINE (depends on ${ids})`)).order;
    expect(depending('T001, T007')).toContain('FINE < TABLE DATE');
    expect(depending('T004–T006')).toContain('FINE < TABLE CHECK BUTTON ROUTE');
    expect(() => depending('T042')).toThrow('depends on T042, which is not in the list');
    expect(() => depending('T009')).toThrow(/in a cycle: .*FINE.*GUIDE/);
  });

  test('two very wide phases still follow each other whole, with few links', () => {
    const phase = (first) => Array.from({ length: 500 }, (_, n) => `- [ ] T0${first + n} [P] go\n`).join('');
    const { items } = read(`## Phase 1\n${phase(100)}## Phase 2\n${phase(600)}`);
    expect(items.flatMap(({ needs }) => needs).length).toBeLessThan(2000);
    const above = new Set(items[500].needs);
    for (const item of above) for (const need of item.needs) above.add(need);
    expect(above).toEqual(new Set(items.slice(0, 500)));
  });
});

describe('Kiro', () => {
  const PLAN = `- [x] 1. Store LOANS
- [-] 2. Send REMINDERS
  - by mail only
  - [x] 2.1 Find the OVERDUE
  - [ ] 2.2 Mail the BORROWER
    - _Requirements: 3.1_
  - [-] 2.3 Log the SENDING
- [ ] 3. Show FINES
  - [ ]* 3.1 Test the ROUNDING
- [ ] 4. CHECKPOINT
## Notes
- Starred items can WAIT
`;

  test.each([
    ['indented', PLAN],
    ['at the margin', PLAN.replace(/^ {2}(?=- \[| {2})/gm, '')],
  ])('with sub-tasks %s, the open ones go in order', (_, text) => {
    const { format, order, leftOut, items, prompts } = read(text);
    expect(format).toBe('Kiro');
    expect(order).toEqual(['BORROWER', 'SENDING < BORROWER', 'FINES < SENDING', 'CHECKPOINT < FINES']);
    expect(leftOut).toMatchObject({ ROUNDING: expect.stringContaining('optional'), WAIT: 'a note, with no box' });
    expect([prompts[0], prompts[2]]).toEqual(['2.2 Mail the BORROWER\n- _Requirements: 3.1_', '3. Show FINES']);
    expect(items[0]).toMatchObject({
      headings: ['2. Send REMINDERS'],
      context: expect.stringContaining('by mail only'),
    });
  });

  test('a plan whose required work is done has none', () => {
    expect(read(PLAN.replace(/\[[ -]\] (?=\d\.\d|3|4)/g, '[x] ')).order).toEqual([]);
  });

  test('waves say what may run together, and a task in none follows all above it', () => {
    const inWaves = (...waves) =>
      read(`${PLAN}\n\`\`\`json\n${JSON.stringify({ waves: waves.map((tasks) => ({ tasks })) })}\n\`\`\`\n`).order;
    expect(inWaves(['2.1', '2.2', '3'], ['3.1'], ['2.3'])).toEqual([
      'BORROWER',
      'FINES',
      'SENDING < BORROWER FINES',
      'CHECKPOINT < BORROWER SENDING FINES',
    ]);
    expect(inWaves(['2'], [3, 4])).toContain('FINES < BORROWER SENDING');
    expect(() => inWaves(['9.9'])).toThrow('a wave names task 9.9');
  });
});

describe("Ralph's fix_plan.md", () => {
  test('the required boxes are built on each other, and all get the notes', () => {
    const { order, leftOut, items } = read(
      `## High Priority\n- [ ] Make the SKELETON\n- [x] Pick a NAME\n- Flags\n  - [ ] Add the DEADLINE
## Optional\n- [ ] Add COLOUR\n## Phase 6: Accounts (Future)\n### Low Priority\n- [ ] Add a LOGIN
## Low Priority\n- [ ] Write the MANUAL\n## Notes\n- Prefer the STANDARD library\n`,
      '.ralph/@fix_plan.md',
    );
    expect(order).toEqual(['SKELETON', 'DEADLINE < SKELETON', 'MANUAL < DEADLINE']);
    expect(Object.keys(leftOut)).toEqual(['NAME', 'COLOUR', 'LOGIN', 'STANDARD']);
    expect(new Set(items.map(({ context }) => context))).toEqual(new Set(['- Prefer the STANDARD library']));
  });

  test('one with no boxes is read as bullets, in order', () => {
    expect(read('- the LEXER\n- the PARSER\n', 'fix_plan.md').order).toEqual(['LEXER', 'PARSER < LEXER']);
  });
});
