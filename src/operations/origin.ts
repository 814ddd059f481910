// A model can run commands and call tools, and must gain no access by doing so.

import { processes } from '../process/table.ts';
import type { Access } from '../providers/adapter.ts';
import { Directory } from '../state/directory.ts';
import { Refusal } from '../state/errors.ts';
import { ifPresent } from '../state/files.ts';
import { openAttempt, type Task } from '../state/task.ts';
import { readTask } from '../state/task-file.ts';

/** The task from inside which a call comes. */
export interface Origin {
  taskId: string;
  access: Access;
}

/** A gate has no level of its own, and runs what the agent wrote. */
export const originIn = (task: Task): Origin => ({
  taskId: task.taskId,
  access: openAttempt(task)?.access ?? 'sandboxed-auto',
});

export function originFromEnvironment(): Origin | undefined {
  const { AGENTS_TASK_ID: taskId, AGENTS_DIR: root } = process.env;
  if (!taskId) return undefined;
  const task = root ? ifPresent(() => readTask(new Directory(root), taskId)) : undefined;
  return task ? originIn(task) : { taskId, access: 'sandboxed-auto' };
}

/** Codex starts its MCP servers with an emptied environment, so there only the line of parents shows the task. */
export function originFromParents(tasks: readonly Task[]): Origin | undefined {
  for (
    let parent = processes.find(process.ppid);
    parent;
    parent = parent.parent > 0 ? processes.find(parent.parent) : undefined
  ) {
    const { pid, start } = parent;
    const task = tasks.find((each) => openAttempt(each)?.pid === pid && openAttempt(each)?.pidStart === start);
    if (task) return originIn(task);
  }
  return undefined;
}

/** What reaches the user's branch is for the user to say. */
export function refuseInsideTask(origin: Origin | undefined, action: string): void {
  if (origin) throw new Refusal(`Only the user can ${action}, and this is task ${origin.taskId}.`);
}
