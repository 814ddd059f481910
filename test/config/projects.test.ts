import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { loadSettings } from '../../src/config/settings.ts';
import { Directory } from '../../src/state/directory.ts';
import { createProject } from '../support/project.ts';

/** HERE stands for the project's path, to which ~/link leads. */
function load({ user = '', project = '' }) {
  const p = createProject();
  vi.stubEnv('HOME', p.home);
  const dir = new Directory(p.file('agents'));
  fs.symlinkSync(dir.project, `${p.home}/link`);
  p.write(p.userSettings, user.replaceAll('HERE', dir.project));
  p.write('agents/config.toml', project.replaceAll('HERE', dir.project));
  return loadSettings(dir).settings;
}

const routine = (name, cron = '0 23 * * sun', prompt = 'Tidy up.') =>
  `[[routine]]\nname = "${name}"\ncron = "${cron}"\nprompt = "${prompt}"\n`;

test('nothing is allowed until the user says so', () => {
  expect(load({}).project).toEqual({
    routines: false,
    pull_requests: false,
    label: 'nightq',
    issue_agent: 'coder-agent',
    sync_every: 300_000,
  });
});

test.each([
  ['HERE', true],
  ['HERE/', true],
  ['~/link', true],
  ['HERE/..', false],
  ['HERE/agents/config.toml/x', false],
  ['~/gone', false],
])('an entry for %s applies: %s', (folder, applies) => {
  const { project } = load({ user: `[projects."${folder}"]\npull_requests = true\nsync_every = "1m"` });
  expect([project.pull_requests, project.sync_every]).toEqual([applies, applies ? 60_000 : 300_000]);
});

test.each([
  [{ project: '[projects."HERE"]\nroutines = true' }, /config.toml:1: 'projects' is for user settings only/],
  [{ project: 'pull_requests = true' }, /can neither push nor start a routine. Put it under \[projects."\//],
  [{ user: 'pull_requests = true' }, /one project at a time.* Put it under \[projects."\//],
  [{ user: '[projects."."]\nroutines = true' }, /must be the whole path of a project/],
  [{ user: '[projects."HERE"]\npull_request = true' }, /Did you mean 'pull_requests'/],
  [{ project: 'hours = "22"' }, /'hours' must be two times of day/],
  [{ project: '[budget]\ntokens = "20M"' }, /:2: 'budget.tokens' must be a number/],
  [{ project: '[routine]\nname = "a"' }, /two pairs of brackets/],
  [{ project: routine('a') + routine('b', '0 25 * * *') }, /:7: 'routine.1.cron' cannot be read: .*hour: 25/],
  [{ project: routine('a', '23:00') }, /must have five fields/],
  [{ project: routine('a', '0 0 30 2 *') }, /never comes/],
  [{ project: routine('a') + routine('a') }, /:6: .* Give each a name of its own/],
])('%j is refused', (files, message) => {
  expect(() => load(files)).toThrow(message);
});

test("a repository's routines are withheld until they are allowed, and only then replace the user's", () => {
  const files = { user: routine('tidy', '@daily', 'Mine.'), project: routine('tidy') + routine('deps') };
  const withheld = load(files);
  expect(withheld.routine.map(({ prompt }) => prompt)).toEqual(['Mine.']);
  expect(withheld.withheldRoutines.map(({ name }) => name)).toEqual(['tidy', 'deps']);
  const allowed = load({ ...files, user: `${files.user}[projects."HERE"]\nroutines = true` });
  expect(allowed.routine.map(({ prompt }) => prompt)).toEqual(['Tidy up.', 'Tidy up.']);
  expect(allowed.withheldRoutines).toEqual([]);
});

test("a project's budget keeps the user's limits that it does not name", () => {
  const { budget } = load({ user: '[budget]\nattempts = 60\ntokens = 20_000_000', project: '[budget]\nattempts = 5' });
  expect(budget).toEqual({ attempts: 5, tokens: 20_000_000 });
});
