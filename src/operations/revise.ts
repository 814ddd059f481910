import { identify } from '../process/identity.ts';
import type { Directory } from '../state/directory.ts';
import { CATCH_UP } from '../state/requests.ts';
import { findId } from '../views/find.ts';
import type { Changed } from './change.ts';
import { change } from './change.ts';
import { checkNote } from './note.ts';

/** Continues a finished task on its branch. Without feedback, it is only brought up to date with its base and parents. */
export function revise(
  dir: Directory,
  typed: string,
  given?: string,
  { update = true, wait = false } = {},
): Promise<Changed> {
  const feedback = given ?? (update ? CATCH_UP : '');
  checkNote(feedback, 'feedback');
  const caller = wait ? identify(process.pid) : undefined;
  return change(dir, { type: 'revise', taskId: findId(dir, typed), feedback, update, caller });
}
