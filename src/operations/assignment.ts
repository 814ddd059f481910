import fs from 'node:fs';
import type { Directory } from '../state/directory.ts';
import { openAttempt, type Task } from '../state/task.ts';
import { readerOf } from '../workspace/context.ts';
import { locate } from '../workspace/locate.ts';

export interface Assignment {
  taskId: string;
  cwd: string;
  readOnly: boolean;
  briefing: string;
}

/** What the holder of a task's open attempt needs in order to do it. */
export async function assignmentOf(dir: Directory, task: Task): Promise<Assignment> {
  const { taskId, attempts } = task;
  const { cwd } = await locate(readerOf(dir), task);
  const briefing = fs.readFileSync(dir.attemptFile(taskId, attempts.length, 'prompt'), 'utf8');
  return { taskId, cwd, readOnly: openAttempt(task)?.access === 'read-only', briefing };
}
