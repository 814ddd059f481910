import { loadSettings } from '../config/settings.ts';
import {
  allowDir,
  chainChoices,
  disallowDir,
  FULL_ACCESS,
  fullAccessWarning,
  MODES,
  providerChoices,
  setMode,
} from '../features/setup/choices.ts';
import { loadConfiguration } from '../rules/configuration.ts';
import { printPainted } from '../terminal/print.ts';
import { table } from '../terminal/table.ts';
import type { Command, SlashCall } from './command.ts';
import { remark, say } from './say.ts';

export const SETTINGS_COMMANDS: Command[] = [
  { usage: '/models', does: "each provider's model", run: models },
  { usage: '/chains', does: 'the order that they are tried in', run: chains },
  { usage: '/modes', does: 'CLI or API, and permissions', run: modes },
  { usage: '/modes set <provider> <mode>', does: 'change one (also /permissions)', run: changeMode },
  { usage: '/allow-dir list', does: 'extra folders for providers', run: allowed },
  {
    usage: '/allow-dir add <path...>',
    does: 'allow a folder',
    run: ({ session, rest }) => say(`Saved. In every project, providers may use ${allowDir(session.dir, rest)}`),
  },
  {
    usage: '/allow-dir rm <path...>',
    does: 'stop allowing it',
    run: ({ session, rest }) => say(`Saved. Providers may no longer use ${disallowDir(session.dir, rest)}`),
  },
  {
    usage: '/setup',
    does: 'choose your settings',
    run: ({ session }) => session.lend(async () => (await import('./wizard.ts')).runWizard(session.dir)),
  },
];

const availability = (state: string): string => (state === 'missing' ? 'not available' : '');

async function models({ session }: SlashCall): Promise<void> {
  const rows = providerChoices(session.dir).map(({ name, chosenModel, state }) => ({
    cells: [name, chosenModel ?? 'its own default', availability(state)],
  }));
  printPainted(await table(['Provider', 'Model', ''], rows));
  say('Change them with /setup. For one message: @<provider>:<model> <message>', 'dim');
}

function chains({ session }: SlashCall): void {
  const all = chainChoices(loadConfiguration(session.dir));
  const width = Math.max(...all.map(({ name }) => name.length));
  for (const { name, entries } of all)
    say(
      `${name.padEnd(width)}  ${entries.map((entry) => (entry.missing ? `(${entry.name})` : entry.name)).join(' → ')}`,
    );
  say('A provider in brackets is not available. Change the order with /setup.', 'dim');
}

async function modes({ session }: SlashCall): Promise<void> {
  const rows = providerChoices(session.dir).map(({ name, mode, permissions, state }) => ({
    cells: [name, mode, permissions ?? (mode === 'api' ? 'edits, no shell' : 'not confined'), availability(state)],
  }));
  printPainted(await table(['Provider', 'Mode', 'Permissions', ''], rows));
  say(`/modes set <provider> <${MODES.join('|')}>`, 'dim');
}

function changeMode({ session, args: [name = '', mode = ''] }: SlashCall): void {
  const provider = setMode(session.dir, name, mode);
  say(`Saved. In every project, ${name} is set to ${mode}.`);
  if (mode.toLowerCase() === FULL_ACCESS) remark(fullAccessWarning(name), 'yellow');
  if (provider?.state === 'missing') remark(`It cannot run yet: ${provider.reason}`, 'yellow');
  else if (provider?.key) remark(`It runs on the key in ${provider.key}, which may be billed.`, 'yellow');
}

function allowed({ session }: SlashCall): void {
  const folders = loadSettings(session.dir).settings.allow_dirs;
  say(folders.join('\n') || 'No extra folders. Add one with /allow-dir add <path>');
}
