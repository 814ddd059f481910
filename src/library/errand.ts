import { identify } from '../process/identity.ts';
import { type ERRANDS, FORMAT_VERSION, type Task } from '../state/task.ts';
import { newTaskId } from '../state/task-file.ts';
import { iso } from '../text/time.ts';

/** A task that this process waits for, and that ends with it. It is not saved yet. */
export function newErrand(
  fields: Pick<Task, 'agent' | 'prompt'> & Partial<Task> & { kind: (typeof ERRANDS)[number] },
): Task {
  const now = Date.now();
  return {
    version: FORMAT_VERSION,
    taskId: newTaskId(now),
    status: 'pending',
    createdAt: iso(now),
    attempts: [],
    caller: identify(process.pid),
    ...fields,
  };
}
