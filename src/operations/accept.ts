import type { Directory } from '../state/directory.ts';
import { findId } from '../views/find.ts';
import { type Changed, change } from './change.ts';
import { type Origin, originFromEnvironment, refuseInsideTask } from './origin.ts';

export interface AcceptOptions {
  /** The tip that the user was shown. */
  head?: string;
  /** Takes an acceptance back. */
  withdraw?: boolean;
  origin?: Origin;
}

/** Clears a task's need for attention, until its branch changes. */
export function accept(
  dir: Directory,
  typed: string,
  { origin = originFromEnvironment(), ...rest }: AcceptOptions = {},
): Promise<Changed> {
  const taskId = findId(dir, typed);
  refuseInsideTask(origin, 'accept work');
  return change(dir, { type: 'accept', taskId, ...rest });
}
