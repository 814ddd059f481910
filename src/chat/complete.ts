import fs from 'node:fs';
import path from 'node:path';
import { listContexts } from '../features/chat/contexts.ts';
import { PREFIXES } from '../features/chat/route.ts';
import { MODES, providerChoices } from '../features/setup/choices.ts';
import type { Directory } from '../state/directory.ts';
import { expandHome } from '../state/user-folders.ts';
import { plain } from '../text/plain.ts';
import { ALIASES, COMMANDS, nameOf } from './slash.ts';

/** What Tab offers for the last word of a line, and that word. */
export function complete(dir: Directory, line: string): [string[], string] {
  const words = line.trimStart().split(/\s+/);
  const last = words.pop() ?? '';
  try {
    const hits = [...new Set(candidates(dir, words, last))].filter(
      (word) => word.startsWith(last) && word === plain(word),
    );
    return [hits.map((word) => (hits.length === 1 && !word.endsWith('/') ? `${word} ` : word)), last];
  } catch {
    // Broken settings are reported when the line is sent, and a folder may be unreadable.
    return [[], last];
  }
}

function candidates(dir: Directory, [first, ...others]: string[], last: string): string[] {
  const providers = (): string[] => providerChoices(dir).map(({ name }) => name);
  if (first === undefined) {
    if (last.startsWith('@')) return providers().map((name) => `@${name}`);
    return [...PREFIXES.keys(), ...COMMANDS.map(nameOf), ...ALIASES.keys()];
  }
  const typed = [ALIASES.get(first) ?? first, ...others];
  const operands: Record<string, () => string[]> = {
    '<provider>': providers,
    '<mode>': () => [...MODES],
    '<minutes|manual>': () => ['manual'],
    '<name>': () => listContexts(dir).map(({ name }) => name),
    '<path...>': () => folders(last),
  };
  return COMMANDS.map(({ usage }) => usage.split(' '))
    .filter((parts) => typed.every((word, index) => parts[index] === word || parts[index]?.startsWith('<')))
    .flatMap((parts) => parts[typed.length] ?? [])
    .flatMap((part) => (part.startsWith('<') ? (operands[part]?.() ?? []) : part));
}

function folders(typed: string): string[] {
  const parent = typed.slice(0, typed.lastIndexOf('/') + 1);
  return fs
    .readdirSync(path.resolve(expandHome(parent)), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => `${parent}${name}/`);
}
