import fs from 'node:fs';
import path from 'node:path';
import { iso } from '../text/time.ts';
import type { Directory } from './directory.ts';
import { lstatOf, MB, readTail, removeFile } from './files.ts';
import { type Task, title } from './task.ts';

/** Where an agent keeps notes in its workspace. Sandboxes let it write nowhere else. */
export const NOTES_FILE = '.nightq-notes.md';

/** A goal's steps share its notes. */
export const notesFile = (dir: Directory, { taskId, partOf }: Task): string =>
  dir.planFile(partOf && !partOf.includes('/') ? partOf : taskId);

export const readNotes = (dir: Directory, task: Task): string => readTail(notesFile(dir, task), MB).trim();

export function addNote(dir: Directory, task: Task, author: string, text: string): void {
  fs.appendFileSync(
    notesFile(dir, task),
    `## ${author}${task.partOf ? ` on "${title(task)}"` : ''}, ${iso(Date.now())}\n\n${text.trim()}\n\n`,
    { flush: true },
  );
}

/** Moves an agent's notes into plans/. Safe to repeat after a crash. */
export function collectNotes(dir: Directory, task: Task, author: string, workspace: string): void {
  const file = path.join(workspace, NOTES_FILE);
  const stats = lstatOf(file);
  if (!stats || stats.isDirectory()) return;
  // A link could point at a file that the agent itself may not read.
  const text = stats.isFile() ? readTail(file, MB / 4).trim() : '';
  if (text && !readNotes(dir, task).endsWith(text)) addNote(dir, task, author, text);
  removeFile(file);
}
