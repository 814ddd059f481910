import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.ts';
import { DOWN, openTerminal, UP } from './terminal.ts';

test('the wizard saves what is chosen, keeps comments, and changes nothing on a second run', async () => {
  const p = createProject();
  p.program('claude', `echo '{"loggedIn": true}'`);
  p.write(p.userSettings, '# mine\nparallel = 2 # few\n');
  const t = openTerminal(p, 'agents setup; agents setup');
  await t.shows(/claude +installed, logged in\n.*codex +not installed/);
  await t.answer('What should', 'helper');
  await t.answer('How should claude');
  await t.answer('What may claude', DOWN);
  await t.shows('can run any command as you');
  await t.answer('Give claude full access?', UP);
  await t.answer('Which model should claude', 'opus');
  await t.answer('How should codex', DOWN);
  await t.answer('Which variable', 'sk-invented');
  await t.shows('and not the key.');
  t.press('C-u', 'WORK_KEY', 'Enter');
  await t.answer('Which model should codex');
  await t.answer('How should gemini');
  await t.answer('Change the order?', UP);
  await t.answer('Order for questions', 'codx');
  await t.shows("Did you mean 'codex'?");
  t.press('C-u', 'codex, claude', 'Enter');
  for (const purpose of ['code', 'UI', 'reviews']) await t.answer(`Order for ${purpose}`);
  await t.answer('Save them?');
  await t.shows('Saved.');
  const saved = p.read(p.userSettings);
  expect(saved).toContain('# mine\nparallel = 2 # few\n');
  expect(parse(saved)).toEqual({
    parallel: 2,
    name: 'helper',
    providers: {
      claude: { permissions: 'full-host-unattended', model: 'opus' },
      codex: { mode: 'api', api_key_env: 'WORK_KEY' },
    },
    chains: { orchestrator: ['codex', 'claude'] },
  });

  const again = ['What should', 'How should claude', 'What may', 'Which model should claude', 'How should codex'];
  for (const question of [...again, 'Which variable', 'Which model should codex', 'How should gemini', 'Change the'])
    await t.answer(question);
  await t.shows(/Nothing to change.*\[exit 0\]/s);
  expect(p.read(p.userSettings)).toBe(saved);
});

test('Ctrl-C saves nothing', async () => {
  const p = createProject();
  const before = p.read(p.userSettings);
  const t = openTerminal(p, 'agents setup');
  await t.answer('What should', 'helper');
  await t.shows('How should claude');
  t.press('C-c');
  await t.shows(/Nothing was saved.*\[exit 0\]/s);
  expect(p.read(p.userSettings)).toBe(before);
});

test('an import widens access only with a yes', async () => {
  const p = createProject();
  p.write(p.userSettings, '');
  const theirs = {
    name: 'helper',
    codex_cli_permission_mode: 'full-host-unattended',
    gemini_cli_permission_mode: 'full-host-unattended',
    allowed_dirs: [p.home],
    keys: { openai: 'sk-invented' },
  };
  p.write(`${p.home}/.config/agent-orchestrator/config.json`, JSON.stringify(theirs));
  const t = openTerminal(p, 'agents setup');
  await t.answer('Import them?');
  await t.answer('codex had full access');
  await t.answer('gemini had full access', UP);
  await t.answer('Allow that here too');
  await t.answer('What should');
  for (const name of ['claude', 'codex', 'gemini']) await t.answer(`How should ${name}`);
  await t.answer('Change the order?');
  await t.answer('Save them?');
  await t.shows('[exit 0]');
  expect(parse(p.read(p.userSettings))).toEqual({
    name: 'helper',
    providers: { gemini: { permissions: 'full-host-unattended' } },
  });
  expect(t.screen()).not.toContain('sk-invented');
});
