import { expect, test, vi } from 'vitest';
import { loadConfiguration } from '../../src/rules/configuration.ts';
import { rulesFor } from '../../src/rules/rules.ts';
import { Directory } from '../../src/state/directory.ts';
import { createProject } from '../support/project.ts';

function load({ user = '', ...files }) {
  const p = createProject();
  vi.stubEnv('HOME', p.home);
  p.write(p.userSettings, user);
  for (const [name, content] of Object.entries(files))
    p.write(name === 'project' ? 'agents/config.toml' : name, content);
  return loadConfiguration(new Directory(p.file('agents')), p.bin);
}

const chainOf = (configuration, agent) => rulesFor({ agent }, configuration).chain.map(({ provider }) => provider);
const MINE = '[providers.mine]\ncommand = ["sh"]\n';

test('no file is needed', () => {
  const configuration = load({});
  expect(configuration.settings).toMatchObject({
    parallel: 3,
    timeout: 7_200_000,
    idle_timeout: 900_000,
    patience: 20_000,
    reset_margin: 60_000,
  });
  expect([...configuration.agents.values()].map(({ name, read_only }) => [name, read_only])).toEqual([
    ['coder-agent', false],
    ['docs-agent', false],
    ['orchestrator', true],
    ['reviewer-agent', true],
    ['tdd-agent', false],
  ]);
});

test('a task beats its agent, which beats the project, which beats the user', () => {
  const configuration = load({
    user: 'verify = "user"\nparallel = 7',
    project: 'verify = "project"',
    'agents/tdd-agent.toml': 'verify = "agent"',
  });
  const verify = (task) => rulesFor(task, configuration).gates.verify;
  expect(
    [{ agent: 'coder-agent' }, { agent: 'tdd-agent' }, { agent: 'tdd-agent', verify: 'task' }].map(verify),
  ).toEqual(['project', 'agent', 'task']);
  expect(configuration.settings.parallel).toBe(7);
});

test("a default chain takes in the user's programs, and a written one is exact", () => {
  const configuration = load({ user: MINE, project: '[chains]\nuidocs = ["claude"]' });
  const standard = chainOf(configuration, 'coder-agent');
  expect([...standard.slice(0, 2), standard.at(-1)]).toEqual(['codex', 'claude', 'mine']);
  expect(chainOf(configuration, 'docs-agent')).toEqual(['claude']);
  expect(chainOf(configuration, 'Mine')).toEqual(['mine']);
});

test('a BOM, CRLF and other letter case change nothing', () => {
  const clean = `timeout = "1h30m"\n[chains]\nreview = ["codex", "mine"]\n${MINE}permissions = "sandboxed-auto"\n`;
  const typed = `\ufeff${clean.replace(/codex|mine|sandboxed|1h30m/g, (word) => word.toUpperCase()).replaceAll('\n', '\r\n')}`;
  expect(load({ user: typed }).settings).toEqual(load({ user: clean }).settings);
});

test.each([
  ['\n\nparalel = 2', /config\.toml:3: 'paralel' is not a setting here\. Did you mean 'parallel'\?/],
  ['idle-timeout = "1m"', "Did you mean 'idle_timeout'?"],
  ['timeout = 30', /:1: 'timeout' must be a duration with its unit/],
  ['timeout = 2h', /:1: not valid TOML.*need quotes/],
  ['verify = “npm test”', 'straight quotes'],
  ['parallel = 0', 'at least 1'],
  ['copy = ["../.env"]', 'inside the project'],
  ['[providers.codex]\nmodel = "x"\npermisions = "x"', /:3: .*Did you mean 'permissions'\?/],
  ['[providers.codex]\npermissions = "full"', "Did you mean 'full-host-unattended'?"],
  ['[providers.cluade]\nmodel = "x"', /:1: provider 'cluade' has no command\. Did you mean 'claude'\?/],
  ['[providers.mine]\ncommand = "my-agent --headless"', 'a list of the program and its arguments'],
  ['[providers.codex.patterns]\nquota = ["("]', 'not a valid regular expression'],
  ['[chains]\nreview = ["codx"]', /:2: .*Did you mean 'codex'\?/],
  ['[chains]\nimplementaton = ["codex"]', "Did you mean 'implementation'?"],
])('names the cause for %j', (user, message) => {
  expect(() => load({ user })).toThrow(message);
});

test("a project's agents add to the built-in ones, and override only what they set", () => {
  const { agents } = load({
    'agents/Sql-Agent.toml': 'instructions = "You write SQL."\nchain = "claude"',
    'agents/reviewer-agent.toml': 'instructions = "Be kind."',
    'agents/.#junk.toml': '???',
  });
  expect(agents.get('sql-agent')).toMatchObject({
    instructions: 'You write SQL.',
    chain: ['claude'],
    read_only: false,
  });
  expect(agents.get('reviewer-agent')).toMatchObject({ instructions: 'Be kind.', read_only: true, source: 'project' });
  expect(() => load({ 'agents/new.toml': 'skill = "docs"' })).toThrow("'instructions' is missing");
});

test('an extension replaces only the text, and is read-only when it excludes writing', () => {
  const extension = (name, more) => ({
    [`.gemini/extensions/${name}/gemini-extension.json`]: JSON.stringify({
      name,
      contextFileName: 'persona.md',
      ...more,
    }),
    [`.gemini/extensions/${name}/persona.md`]: `I am ${name}.`,
  });
  const { agents } = load({
    ...extension('reviewer-agent'),
    ...extension('poet'),
    ...extension('auditor', { excludeTools: ['write_file'] }),
  });
  expect(agents.get('reviewer-agent')).toMatchObject({
    instructions: 'I am reviewer-agent.',
    read_only: true,
    chain: ['review'],
  });
  expect(['poet', 'auditor'].map((name) => agents.get(name).read_only)).toEqual([false, true]);
  expect(() => load(extension('thief', { contextFileName: '../../../../home/.gitconfig' }))).toThrow(
    'outside the project',
  );
});
