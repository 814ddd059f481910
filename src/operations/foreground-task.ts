import { identify } from '../process/identity.ts';
import type { NewTask } from '../state/task.ts';
import { FORMAT_VERSION, type Task } from '../state/task.ts';
import { newTaskId } from '../state/task-file.ts';
import { iso } from '../text/time.ts';

/** A task that this process waits for, and that ends with it. It is not saved yet. */
export function newForegroundTask(fields: Pick<Task, 'agent' | 'prompt'> & NewTask): Task {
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
