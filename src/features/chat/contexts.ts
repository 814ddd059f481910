// A context is a named folder with a conversation and a few Markdown files.
import fs from 'node:fs';
import path from 'node:path';
import { loadSettings } from '../../config/settings.ts';
import { countExchanges } from '../../state/conversation.ts';
import type { Directory } from '../../state/directory.ts';
import { InputError } from '../../state/errors.ts';
import { createAtomic, listFolder, readText, statOf } from '../../state/files.ts';
import { expandHome } from '../../state/user-folders.ts';
import { oneLine } from '../../text/plain.ts';

export const DEFAULT_CONTEXT = 'default';
const TASK_FILE = 'TASK.md';
const FILES = [TASK_FILE, 'PLAN.md', 'DECISION.md', 'TODO.md', 'GUARDRAILS.md'];
const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,59}$/u;

export interface ChatContext {
  name: string;
  folder: string;
  conversation: string;
  exists: boolean;
  turns: number;
}

function rootOf(dir: Directory): string {
  const { tasks_root: root } = loadSettings(dir).settings;
  return root ? path.resolve(dir.project, expandHome(root)) : dir.path('contexts');
}

/** Creates nothing. The default context is always the project's own, since every project shares `tasks_root`. */
export function findContext(dir: Directory, name: string): ChatContext {
  if (!NAME.test(name))
    throw new InputError(
      `'${oneLine(name, 60)}' cannot name a context. Use up to 60 letters, digits, - and _, as in csv-export.`,
    );
  const folder = name === DEFAULT_CONTEXT ? dir.path('contexts', name) : path.join(rootOf(dir), name);
  const conversation = path.join(folder, '.conversation');
  return { name, folder, conversation, exists: fs.existsSync(folder), turns: countExchanges(conversation) };
}

/** Creates it if it is new. `exists` says whether it was there before. */
export function openContext(dir: Directory, name: string): ChatContext {
  const context = findContext(dir, name);
  if (context.exists && !isFolder(context.folder))
    throw new InputError(`${context.folder} is a file. Choose another name for the context.`);
  dir.create();
  if (!context.exists) {
    fs.mkdirSync(context.folder, { recursive: true });
    createAtomic(path.join(context.folder, TASK_FILE), '');
  }
  return context;
}

const isFolder = (file: string): boolean => Boolean(statOf(file)?.isDirectory());

export function listContexts(dir: Directory): ChatContext[] {
  const root = rootOf(dir);
  const names = listFolder(root).filter((name) => NAME.test(name) && isFolder(path.join(root, name)));
  return [...new Set([DEFAULT_CONTEXT, ...names.sort()])].map((name) => findContext(dir, name));
}

/** Its Markdown files that hold anything. */
export const filesOf = ({ folder }: ChatContext): { name: string; text: string }[] =>
  FILES.map((name) => ({ name, text: readText(path.join(folder, name))?.trim() ?? '' })).filter(({ text }) => text);

/** Its TASK.md as a goal, followed by the other files, which bind the work too. */
export function goalOf(context: ChatContext): string {
  const [task, ...others] = filesOf(context);
  if (task?.name !== TASK_FILE)
    throw new InputError(`There is nothing to run yet. Describe the goal in ${path.join(context.folder, TASK_FILE)}`);
  return [task.text, ...others.map(({ name, text }) => `## ${name}\n\n${text}`)].join('\n\n');
}
