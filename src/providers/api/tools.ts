// What a model behind an API can do: files, and no shell.
import fs from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';
import { type ToolSet, tool } from 'ai';
import * as z from 'zod';
import { decode, MB } from '../../state/files.ts';
import type { Fence } from './fence.ts';

/** Characters in one reply, so that a small model's context is not used up at a stroke. */
const MAX_REPLY = 30_000;
const MAX_FILE = 4 * MB;

const file = z.string().describe('A path, from the working folder.');
const folder = z.string().optional().describe('A folder or file. The default is the working folder.');

export function fileTools(fence: Fence, writes: boolean): ToolSet {
  const reading = {
    list_files: tool({
      description: 'List the files under a folder, nearest first.',
      inputSchema: z.object({ path: folder }),
      execute: (input) => reply(names(walk(fence, input.path)), 'List a subfolder.'),
    }),
    search_files: tool({
      description: 'Find the lines that match a JavaScript regular expression, ignoring case.',
      inputSchema: z.object({ pattern: z.string(), path: folder }),
      execute: (input) => search(fence, new RegExp(input.pattern, 'i'), input.path),
    }),
    read_file: tool({
      description: 'Read a text file.',
      inputSchema: z.object({ path: file, from_line: z.coerce.number().optional().describe('The default is 1.') }),
      execute: (input) => read(fence.resolve(input.path), Math.max(1, input.from_line ?? 1)),
    }),
  };
  const writing = {
    write_file: tool({
      description: 'Create a file, or replace all of its text.',
      inputSchema: z.object({ path: file, content: z.string() }),
      execute: (input) => write(fence.resolve(input.path), input.content),
    }),
    edit_file: tool({
      description: 'Replace one piece of a file. old_text must occur exactly once.',
      inputSchema: z.object({ path: file, old_text: z.string().min(1), new_text: z.string() }),
      execute: (input) => edit(fence.resolve(input.path), input.old_text, input.new_text),
    }),
  };
  return writes ? { ...reading, ...writing } : reading;
}

/** Links are not followed. A model can name one, and the fence then judges where it leads. */
function* walk(fence: Fence, name = '.'): Generator<string> {
  const start = fence.resolve(name);
  if (!fs.statSync(start).isDirectory()) return yield start;
  const folders = [start];
  for (const parent of folders) {
    for (const entry of fs.readdirSync(parent, { withFileTypes: true })) {
      const child = path.join(parent, entry.name);
      if (entry.name === 'node_modules' || fence.objection(child)) continue;
      if (entry.isDirectory()) folders.push(child);
      else if (entry.isFile()) yield child;
    }
  }
}

function* names(files: Iterable<string>): Generator<string> {
  for (const each of files) yield path.relative('.', each);
}

function reply(lines: Iterable<string>, advice: string): string {
  let text = '';
  for (const line of lines) {
    if (text.length + line.length > MAX_REPLY) return `${text}[Cut here. ${advice}]`;
    text += `${line}\n`;
  }
  return text || 'Nothing found.';
}

function search(fence: Fence, pattern: RegExp, name?: string): string {
  function* matches(): Generator<string> {
    for (const each of walk(fence, name)) {
      const text = fs.statSync(each).size > MAX_FILE ? '' : fs.readFileSync(each, 'utf8');
      if (text.includes('\0')) continue;
      for (const [index, line] of text.split('\n').entries())
        if (pattern.test(line)) yield `${path.relative('.', each)}:${index + 1}: ${line.slice(0, 300)}`;
    }
  }
  // Only this can interrupt a regular expression that would take for ever.
  return String(
    vm.runInNewContext('run()', { run: () => reply(matches(), 'Narrow the search.') }, { timeout: 20_000 }),
  );
}

function bytesOf(target: string): Buffer {
  const stats = fs.statSync(target);
  if (!stats.isFile()) throw new Error('That is not a file. Use list_files for a folder.');
  if (stats.size > MAX_FILE) throw new Error('That file is over the limit of 4 MB.');
  return fs.readFileSync(target);
}

function read(target: string, from: number): string {
  const text = decode(bytesOf(target), target)
    .split('\n')
    .slice(from - 1)
    .join('\n');
  if (text.length <= MAX_REPLY) return text || '(empty)';
  const lines = text.slice(0, MAX_REPLY).split('\n');
  const shown = lines.length > 1 ? lines.slice(0, -1) : lines;
  return `${shown.join('\n')}\n[Cut here. Go on with from_line ${from + shown.length}.]`;
}

function write(target: string, content: string): string {
  fs.mkdirSync(path.dirname(target), { recursive: true });
  fs.writeFileSync(target, content);
  return `Wrote ${path.relative('.', target)}.`;
}

function edit(target: string, old: string, replacement: string): string {
  const bytes = bytesOf(target);
  decode(bytes, target);
  // Read again so that a byte-order mark is kept.
  const text = bytes.toString();
  // Models write plain newlines, whatever the file has.
  const fitted = (part: string): string => (text.includes('\r\n') ? part.replace(/\r?\n/g, '\r\n') : part);
  const parts = text.split(text.includes(old) ? old : fitted(old));
  if (parts.length !== 2)
    throw new Error(`old_text occurs ${parts.length - 1} times. Give text that occurs exactly once.`);
  return write(target, parts.join(fitted(replacement)));
}
