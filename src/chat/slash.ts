import { InputError } from '../state/errors.ts';
import { print } from '../terminal/print.ts';
import { oneLine } from '../text/plain.ts';
import { suggest } from '../text/suggest.ts';
import type { Command } from './command.ts';
import { CONTEXT_COMMANDS } from './context-commands.ts';
import { PROVIDER_COMMANDS } from './provider-commands.ts';
import type { ChatSession } from './session.ts';
import { SETTINGS_COMMANDS } from './settings-commands.ts';

export const COMMANDS: Command[] = [
  ...CONTEXT_COMMANDS,
  ...PROVIDER_COMMANDS,
  ...SETTINGS_COMMANDS,
  { usage: '/help', does: 'this list', run: help },
  { usage: '/quit', does: 'leave (or Ctrl-D)', run: () => {} },
];

export const ALIASES = new Map(
  Object.entries({ '/permissions': '/modes', '/providers': '/service', '/exit': '/quit' }),
);
/** What a command means when it is typed alone. */
const ALONE = new Map(Object.entries({ '/service': 'status', '/allow-dir': 'list' }));

/** A message may well begin with a path, such as /etc/hosts. */
export const isCommand = (text: string): boolean => /^\s*\/[\w?-]*(\s|$)/.test(text);

export const isQuit = (text: string): boolean => /^\/(quit|exit)$/i.test(text.trim());

export const nameOf = ({ usage }: Command): string => usage.split(' ')[0] ?? '';

const shown = ({ usage }: Command): string => usage.replace('...', '');

/** Returns whether it succeeded. */
export async function runCommand(session: ChatSession, text: string, signal: AbortSignal): Promise<boolean> {
  const [first = '', ...others] = text.trim().split(/\s+/);
  const name = ALIASES.get(first.toLowerCase()) ?? first.toLowerCase();
  const forms = COMMANDS.filter((command) => nameOf(command) === name);
  if (forms.length === 0) {
    const names = [...COMMANDS.map(nameOf), ...ALIASES.keys()];
    throw new InputError(`Unknown command ${oneLine(first, 30)}.${suggest(name, names)} /help lists the commands.`);
  }
  const words = others.length > 0 ? others : [ALONE.get(name) ?? []].flat();
  for (const { usage, run } of forms) {
    const parts = usage.split(' ').slice(1);
    const fixed = parts.filter((part) => !part.startsWith('<'));
    const fits = usage.endsWith('...>') ? words.length >= parts.length : words.length === parts.length;
    if (!fits || fixed.some((word, index) => word !== words[index]?.toLowerCase())) continue;
    const rest = text.trim().replace(new RegExp(String.raw`^(\S+\s*){0,${fixed.length + 1}}`), '');
    return (await run({ session, rest, args: words.slice(fixed.length), signal })) !== false;
  }
  throw new InputError(`Usage: ${forms.map(shown).join('\n       ')}`);
}

function help(): void {
  const rows = [
    ['<message>', 'ask (read-only)'],
    ['review: <message>', 'ask for a review (read-only)'],
    ['impl: <message>, ui: <message>', 'edit code; edit UI or docs'],
    ['@<provider> <message>', 'that provider alone (may edit)'],
    ...COMMANDS.map((command) => [shown(command), command.does]),
  ];
  for (const [usage = '', does] of rows) print(`${usage.padEnd(43)}${does}`);
}
