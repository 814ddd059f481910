import type { Directory } from '../state/directory.ts';
import { Refusal } from '../state/errors.ts';
import { findId } from '../views/find.ts';
import type { Changed } from './change.ts';
import { change } from './change.ts';
import { checkNote } from './note.ts';
import type { Origin } from './origin.ts';
import { originFromEnvironment } from './origin.ts';

/** Answers a task's question, and so lets it go on. */
export function answer(
  dir: Directory,
  typed: string,
  text: string,
  { origin = originFromEnvironment() }: { origin?: Origin } = {},
): Promise<Changed> {
  const taskId = findId(dir, typed);
  checkNote(text, 'answer');
  // The answer is passed on as the user's own word.
  if (origin) throw new Refusal(`A question is for the user to answer, and this is task ${origin.taskId}.`);
  return change(dir, { type: 'answer', taskId, text: text.trim() });
}
