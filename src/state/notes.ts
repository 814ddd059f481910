import fs from 'node:fs';
import path from 'node:path';
import { iso } from '../text/time.ts';
import type { Directory } from './directory.ts';
import { ifPresent, MB, readTail } from './files.ts';

/** Where an agent keeps notes in its workspace. Sandboxes let it write nowhere else. */
export const NOTES_FILE = '.nightq-notes.md';

export const readNotes = (dir: Directory, id: string): string => readTail(dir.planFile(id), MB).trim();

export function addNote(dir: Directory, id: string, author: string, text: string): void {
  fs.appendFileSync(dir.planFile(id), `## ${author}, ${iso(Date.now())}\n\n${text.trim()}\n\n`, { flush: true });
}

/** Moves an agent's notes into plans/. Safe to repeat after a crash. */
export function collectNotes(dir: Directory, id: string, author: string, workspace: string): void {
  const file = path.join(workspace, NOTES_FILE);
  const stats = ifPresent(() => fs.lstatSync(file));
  if (!stats || stats.isDirectory()) return;
  // A link could point at a file that the agent itself may not read.
  const text = stats.isFile() ? readTail(file, MB / 4).trim() : '';
  if (text && !readNotes(dir, id).endsWith(text)) addNote(dir, id, author, text);
  fs.rmSync(file);
}
