import { listedTasks } from '../readiness/examine.ts';
import type { Directory } from '../state/directory.ts';
import { Refusal } from '../state/errors.ts';
import type { Task } from '../state/task.ts';
import { oldestFirst } from '../state/task.ts';
import { findId } from '../views/find.ts';
import { reconcile } from '../views/snapshot.ts';
import type { Changed } from './change.ts';
import { change } from './change.ts';

export interface RetryOptions {
  /** Run the gates again on the work as it is, and call no agent to mend it. */
  gatesOnly?: boolean;
}

export const retry = (dir: Directory, typed: string, { gatesOnly }: RetryOptions = {}): Promise<Changed> =>
  change(dir, { type: 'retry', taskId: findId(dir, typed), gatesOnly });

/** One that cannot be retried is passed over, with the reason. One that failed through its parent comes back with that. */
export async function retryFailed(
  dir: Directory,
  options: RetryOptions,
): Promise<{ tasks: Task[]; remarks: string[] }> {
  const { store } = await reconcile(dir);
  const isOwnFailure = ({ status, blockedBy, discarded, merged, head }: Task): boolean =>
    status === 'failed' && !blockedBy && !discarded && !(merged && merged.head === head);
  const [tasks, remarks]: [Task[], string[]] = [[], []];
  for (const { taskId } of listedTasks(store).filter(isOwnFailure).sort(oldestFirst)) {
    try {
      tasks.push((await retry(dir, taskId, options)).task);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      remarks.push(error.message);
    }
  }
  return { tasks, remarks };
}
