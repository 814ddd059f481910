import { expect, test } from 'vitest';
import { appends, asides, createNight, night, queue } from '../support/batch.ts';
import { refused, reported, subjects } from '../support/branches.ts';
import { says } from '../support/suite.ts';
import { DOWN, ENTER, openTerminal } from './terminal.ts';

const PARTIAL = { script: `touch partial${says('I did half.\n\nASSUMED: tabs\nLEFT: the docs')}` };
const added = (p) =>
  subjects(p)
    .filter((subject) => subject.startsWith('do '))
    .reverse();

/** Presses a key once that task is on the screen. */
async function on(terminal, id, ...keys) {
  await terminal.shows(new RegExp(` of \\d+ · ${id}\\n`));
  terminal.press(...keys);
}

test('it shows each task, those that need attention first, and lands only what was accepted', async () => {
  const p = createNight({ settings: { review: true, prove: true } });
  p.write('../scripts/reviewer', 'echo "One nit: naming."; echo "VERDICT: APPROVED"');
  await night(p, { one: appends('one', 1), ...asides('two'), partial: PARTIAL });
  const terminal = openTerminal(p, 'agents review');
  await terminal.shows(
    /^Needs you · 1 of 3 · partial\n.*not finished: the docs \[partial\].*I did half\..*- tabs.*One nit: naming\..*partial \| 0.*a accept · s skip/s,
  );
  terminal.press('a');
  await terminal.shows(/^Ready · 2 of 3 · one\n.*Proof\n {2}the new tests fail without the change/s);
  terminal.press('a');
  await on(terminal, 'two', 's');
  await terminal.shows(/Left out two: you have not accepted it.*2 tasks landed.*\[exit 0\]/s);
  expect(added(p)).toEqual(['do one', 'do partial']);
});

test('quitting loses no decision and lands nothing, and a decision can be taken back', async () => {
  const p = createNight();
  await night(p, { ...asides('one', 'two', 'three'), partial: PARTIAL });
  const terminal = openTerminal(p, 'agents review; agents review');
  await on(terminal, 'partial', 'a');
  await on(terminal, 'one', 'a');
  await on(terminal, 'two', 'b');
  await terminal.shows(/^Accepted · 2 of 4 · one/m);
  terminal.press('s');
  await on(terminal, 'two', 'C-c');
  await terminal.shows(/^Ready · 1 of 4 · one/m);
  terminal.press('q');
  await terminal.shows(/with 1 task accepted.*\[exit 0\]/s);
  expect([added(p), Object.values(await reported(p)).map(({ accepted }) => accepted)]).toEqual([
    [],
    [false, false, false, true],
  ]);
});

test('one key each answers, revises, discards and opens', async () => {
  const p = createNight();
  queue(p, { asks: { script: says('QUESTION: tabs or spaces?') }, ...asides('one', 'two', 'three') });
  await refused(p, 'run', '--wait');
  await p.ok('stop');
  const terminal = openTerminal(p, 'agents review');
  await terminal.shows(/Question\n {2}tabs or spaces\?/);
  terminal.press('a');
  await terminal.shows('cannot be accepted');
  terminal.press('w');
  await terminal.shows('Your answer:');
  terminal.paste('tabs\nalways');
  terminal.press(ENTER);

  await on(terminal, 'one', 'r');
  await terminal.shows('What should change?');
  terminal.type('say more');
  terminal.press(ENTER);

  await on(terminal, 'two', 'x');
  await terminal.shows('Delete its branch?');
  terminal.press('y', ENTER);

  await on(terminal, 'three', 'o');
  await terminal.shows('This is a shell in');
  terminal.type('touch mine; git add mine; git commit -qm Mine; exit');
  terminal.press(ENTER);
  await terminal.shows(/^ mine +\| 0/m);
  terminal.press('a');
  await terminal.shows(/waits for `agents run`.*1 task landed.*\[exit 0\]/s);
  expect(p.task('asks').answers).toEqual([{ question: 'tabs or spaces?', answer: 'tabs\nalways' }]);
  expect([p.task('one').revisions, p.task('two').discarded, p.exists('mine')]).toEqual([['say more'], true, true]);
});

test("the diff goes to the user's git pager as text, a long account scrolls, and a paste decides nothing", async () => {
  const p = createNight();
  const account = Array.from({ length: 60 }, (_, n) => `line ${n} \x1b[2J`).join('\n');
  await night(p, { one: { script: `printf 'a\\033]0;title\\007b\\n' > file${says(account)}` } });
  p.git('config', 'core.pager', 'sed "s/^/paged: /"');
  const terminal = openTerminal(p, 'agents review');
  await terminal.shows(/^Ready.*line 0.*↓ more/s);
  terminal.paste('xa');
  terminal.press('Space', DOWN);
  await terminal.shows(/^Ready.*line 59.*file \| 1/s);
  terminal.press('d');
  await terminal.shows(/paged: \+ab\n.*Press any key/s);
  terminal.press('z');
  await on(terminal, 'one', 's');
  await terminal.shows(/Nothing was accepted.*\[exit 0\]/s);
});

test('without a terminal it points to the report', async () => {
  const { exitCode, stderr } = await createNight().agents('review');
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('agents report')]);
});
