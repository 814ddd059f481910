import { expect, test } from 'vitest';
import { goalProject } from '../support/goal.ts';
import { createProject, isRunning } from '../support/project.ts';
import { ENTER, openTerminal, UP } from './terminal.ts';

const ECHO = `sed -n '/^# Your task/,/^# How/{/^#/d;/./s/^/heard: /p;}'`;

test('an answer streams under a coloured label, after a hand-off of one line', async () => {
  const p = createProject({
    providers: { claude: 'limit', codex: `printf 'first\\033]0;title\\007\\033[2J\\n'; pause rest; echo second` },
    settings: { name: 'helper' },
  });
  const t = openTerminal(p, 'agents chat');
  await t.send('what is here?');
  await t.shows(/helper> what is here\?\nclaude \(.*\)\nclaude hit its quota .*; codex takes over\ncodex .*\nfirst$/);
  t.type('typed ahead');
  p.release('rest');
  await t.shows(/first\nsecond\n\nhelper> typed ahead$/);
  expect(t.screen('-e')).toContain('\x1b[35mclaude');
  expect(t.screen('-e')).toContain('\x1b[32mcodex');
  t.press('C-u', 'C-d');
  await t.shows('[exit 0]');
});

test('NO_COLOR leaves no colour', async () => {
  const t = openTerminal(createProject({ providers: { a: ECHO } }), 'agents chat', { NO_COLOR: '1' });
  await t.send('hello');
  await t.shows('heard: hello');
  expect(t.screen('-e')).not.toContain('\x1b');
});

test('Ctrl-C cancels the turn, or the line, and not the chat', async () => {
  const p = createProject({ providers: { a: 'mark pid $$; echo working; pause never', b: ECHO } });
  const t = openTerminal(p, 'agents chat');
  await t.send('@a go');
  await t.shows('working');
  t.press('C-c');
  await t.shows('Cancelled. Any edits');
  expect(isRunning(p.marks('pid')[0])).toBe(false);
  await t.ready();
  t.type('never mind');
  t.press('C-c');
  await t.shows('never mind^C');
  t.press('C-c');
  await t.shows('To leave');
  await t.send('@b still here');
  await t.shows('heard: still here');
  await t.send('/quit');
  await t.shows('[exit 0]');
});

test.each([true, false])('a paste is one message, also from the next chat’s history (marked: %s)', async (marked) => {
  const p = createProject({ providers: { a: `mark turn; ${ECHO}` } });
  const t = openTerminal(p, 'agents chat; echo again; agents chat');
  await t.ready();
  t.paste('one\n/quit\nthree\n', { marked });
  await t.shows('(3 lines)]');
  t.type(' and more');
  t.press(ENTER);
  await t.shows('heard: one\nheard: /quit\nheard: three and more');
  await t.send('/quit');
  await t.shows(/again.*agents>$/s);
  t.press(UP, ENTER);
  await t.shows(/again.*heard: three and more/s);
  expect(p.marks('turn')).toHaveLength(2);
});

test('Tab completes commands, their words and providers', async () => {
  const t = openTerminal(createProject({ providers: { mine: ECHO } }), 'agents chat');
  await t.ready();
  for (const start of ['/ser', 'd', 'mi', 'm']) t.press(start, 'Tab');
  await t.shows(/> \/service down mine manual$/);
  t.press(ENTER);
  await t.shows('mine gets no new work');
  await t.ready();
  t.press('@mi', 'Tab', 'hi', ENTER);
  await t.shows(/No provider answered.*mine is down.*\/service up mine/s);
});

test('every screen fits in 80 columns, and the chat goes on after /setup', async () => {
  const p = createProject({ providers: { mine: ECHO } });
  const t = openTerminal(p, 'agents chat');
  const lines = ['/help', '/models', '/chains', '/modes', '/service', '/smoke', '/task', '/task csv', '/run', '/kb x'];
  for (const line of [...lines, '/modes set codex full-host-unattended', '/service down', '/hlep', '@nobody hi'])
    await t.send(line);
  await t.send('/setup');
  await t.answer('What should', 'helper');
  for (const name of ['claude', 'codex', 'gemini']) await t.answer(`How should ${name}`);
  await t.answer('Change the order?');
  await t.answer('Save them?');
  await t.send('hello');
  await t.shows(/helper \[csv\]> hello\n.*\nheard: hello/);
  expect(t.screen('-J').replace(/ +$/gm, '')).not.toMatch(/^.{81}/m);
});

test('Ctrl-C leaves /run, and the goal goes on', async () => {
  const p = goalProject({ one: 'pause go; echo 1 > one.txt', two: { run: 'echo 2 > two.txt', after: ['one'] } });
  p.write('agents/contexts/csv/TASK.md', 'Add CSV export.');
  const t = openTerminal(p, 'agents chat --task csv');
  await t.send('/run');
  const [step] = await p.marked('ran');
  t.press('C-c');
  await t.shows('The goal goes on');
  await t.send('/quit');
  await t.shows('[exit 0]');
  p.release('go');
  expect((await p.reaches(step.split('.')[0], 'complete')).branch).toBeDefined();
});

test('Ctrl-Z gives the terminal back, and fg returns to the line', async () => {
  const t = openTerminal(createProject({ providers: { a: ECHO } }), 'PS1="shell: " sh -i');
  await t.shows('shell:');
  t.press('agents chat', ENTER);
  await t.ready();
  t.type('half');
  await t.shows('> half');
  t.press('C-z');
  await t.shows(/shell:$/);
  t.press('fg', ENTER);
  await t.shows(/fg.*> half$/s);
  t.press(ENTER);
  await t.shows('heard: half');
});
