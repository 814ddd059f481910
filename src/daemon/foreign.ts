import { processes } from '../process/table.ts';
import { readTail } from '../state/files.ts';
import { isWorkflow } from '../state/kinds.ts';
import { readDone, removeSentinel } from '../state/sentinel.ts';
import type { Task } from '../state/task.ts';
import { isFinished } from '../state/task.ts';
import { transition, waiting } from '../state/transitions.ts';
import type { Context } from './context.ts';

/**
 * Reconciles a task that has no open attempt of ours. A person or another tool may be running it, and ends it with an
 * empty sentinel. Its PID comes with no start time, so it is waited for and never signalled.
 */
export function reconcileForeign(context: Context, task: Task): void {
  const { dir } = context;
  const id = task.taskId;
  // In this order: a process that is found dead has already written its sentinel.
  const alive =
    task.status === 'running' && task.attempts.length === 0 && task.pid !== undefined && processes.find(task.pid);
  const done = readDone(dir, id);
  if (
    done &&
    done.attempt === undefined &&
    task.attempts.length === 0 &&
    (task.status === 'pending' || task.status === 'running')
  ) {
    const result = readTail(dir.path('logs', `${id}.log`), 16_000).trim() || undefined;
    context.update(id, (now) =>
      isFinished(now) ? now : { result, ...transition(now, { status: 'complete' }, done.time) },
    );
  } else if (task.status === 'running' && !alive && !isWorkflow(task)) {
    context.update(id, waiting);
    context.log('it was marked as running, but nothing runs it, so it is pending again', id);
  }
  if (done) removeSentinel(dir, id, 'done');
}
