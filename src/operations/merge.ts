import type { Directory } from '../state/directory.ts';
import type { Task } from '../state/task.ts';
import { readTask } from '../state/task-file.ts';
import { findId } from '../views/find.ts';
import { ask } from './ask.ts';

/** Squashes each task onto the current branch: all of them, or none. */
export async function merge(dir: Directory, typed: readonly string[]): Promise<{ tasks: Task[]; remarks: string[] }> {
  const taskIds = [...new Set(typed.map((id) => findId(dir, id)))];
  const { remarks } = await ask(dir, { type: 'merge', taskIds });
  return { tasks: taskIds.map((id) => readTask(dir, id)), remarks };
}
