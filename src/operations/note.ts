import type { Directory } from '../state/directory.ts';
import { InputError, Refusal } from '../state/errors.ts';
import { MB } from '../state/files.ts';
import { addNote } from '../state/notes.ts';
import type { Task } from '../state/task.ts';
import { findTask } from '../views/find.ts';
import type { Origin } from './origin.ts';
import { originFromEnvironment } from './origin.ts';

const MAX_NOTE = MB / 16;

export function checkNote(text: string, what: string): void {
  if (!text.trim()) throw new InputError(`The ${what} is empty. Put it in quotes after the task's id.`);
  if (Buffer.byteLength(text) > MAX_NOTE)
    throw new InputError(
      `The ${what} is over the limit of 64 KB. Put the material in a file in the project, and name that.`,
    );
}

/** Leaves a note for the task's next holder. */
export function note(
  dir: Directory,
  typed: string,
  text: string,
  { origin = originFromEnvironment(), author }: { origin?: Origin; author?: string } = {},
): Task {
  const task = findTask(dir, typed);
  checkNote(text, 'note');
  // A note is an instruction to whoever reads it.
  if (origin?.access === 'read-only' && origin.taskId !== task.taskId)
    throw new Refusal('A read-only task can leave notes only on itself.');
  dir.create();
  addNote(dir, task, author ?? (origin ? `task ${origin.taskId}` : 'the user'), text);
  return task;
}
