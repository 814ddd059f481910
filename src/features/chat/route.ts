import { unknownProvider } from '../../providers/chains.ts';
import type { Configuration } from '../../rules/configuration.ts';
import { entryName, parseEntry } from '../../state/chain.ts';
import { InputError } from '../../state/errors.ts';
import { DEFAULT_AGENT, PLANNER, REVIEWER } from '../../state/task.ts';

/** Who gets a message. */
export interface Route {
  agent: string;
  writes: boolean;
  chain?: string[];
  /** In place of the agent's instructions. */
  role?: string;
}

export const PREFIXES = new Map<string, Route>(
  Object.entries({
    'impl:': { agent: DEFAULT_AGENT, writes: true },
    // That agent's own instructions forbid changing code.
    'ui:': {
      agent: 'docs-agent',
      writes: true,
      role: 'You work on user interfaces and documentation. Follow the look, the words and the conventions that the project already has, and check what you write against the code.',
    },
    'review:': { agent: REVIEWER, writes: false },
  }),
);

const DIRECT =
  'You are a software engineer in this project. Answer questions, and change files only when you are asked to.';

/** Splits what was typed into its route and the message itself. */
export function routeOf(typed: string, { roster }: Configuration): Route & { message: string } {
  const text = typed.trim();
  const prefix = text.match(/^(?:@\S*|[a-z]+:)/i)?.[0] ?? '';
  let route = PREFIXES.get(prefix.toLowerCase());
  if (prefix.startsWith('@')) {
    const entry = parseEntry(prefix.slice(1).replace(/,$/, ''));
    const problem = unknownProvider([entry], roster);
    if (problem) throw new InputError(`${problem}\nUsage: @<provider> <message>`);
    route = { agent: DEFAULT_AGENT, writes: true, chain: [entryName(entry)], role: DIRECT };
  }
  const message = route ? text.slice(prefix.length).trim() : text;
  if (!message) throw new InputError(route ? `Usage: ${prefix} <message>` : 'The message is empty. Say what you want.');
  return { ...(route ?? { agent: PLANNER, writes: false }), message };
}
