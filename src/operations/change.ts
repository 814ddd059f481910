// Changes to existing tasks. Each is a request, carried out by the lock's holder.

import type { Directory } from '../state/directory.ts';
import type { Request } from '../state/requests.ts';
import type { Task } from '../state/task.ts';
import { readTask } from '../state/task-file.ts';
import { findId } from '../views/find.ts';
import { ask } from './ask.ts';

export interface Changed {
  task: Task;
  remarks: string[];
}

export async function change(dir: Directory, request: Extract<Request, { taskId: string }>): Promise<Changed> {
  const { remarks } = await ask(dir, request);
  return { task: readTask(dir, request.taskId), remarks };
}

export const release = (dir: Directory, typed: string): Promise<Changed> =>
  change(dir, { type: 'release', taskId: findId(dir, typed) });

export const discard = (dir: Directory, typed: string): Promise<Changed> =>
  change(dir, { type: 'discard', taskId: findId(dir, typed) });
