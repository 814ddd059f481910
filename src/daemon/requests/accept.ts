import { findRepository } from '../../git/repository.ts';
import { isAcceptable, whenFinished } from '../../readiness/category.ts';
import { examine } from '../../readiness/examine.ts';
import { Refusal } from '../../state/errors.ts';
import type { Request } from '../../state/requests.ts';
import type { Task } from '../../state/task.ts';
import { iso } from '../../text/time.ts';
import { holdCommits } from '../../workspace/holds.ts';
import type { Context } from '../context.ts';
import type { Apply } from './tasks.ts';

/** Records that the user has looked at the work as it stands. `head` is the tip that they were shown. */
export async function accept(
  context: Context,
  apply: Apply,
  task: Task,
  { head, withdraw }: Extract<Request, { type: 'accept' }>,
): Promise<string[]> {
  const id = task.taskId;
  if (withdraw) {
    apply(id, (current) => ({ ...current, acceptedWork: undefined }));
    return [];
  }
  const repository = await findRepository(context.dir.project);
  const work = await examine(context, repository?.git.cached(), task);
  if ('message' in work) throw new Refusal(work.message);
  const category = whenFinished(context.store, task, work);
  if (category.group === 'done') throw new Refusal(`Task ${id} has nothing left to accept. See: agents status ${id}`);
  if (!isAcceptable(category))
    throw new Refusal(`Task ${id} cannot land as it is, so accepting it would change nothing. See why: agents report`);
  if (head && head !== work.tip)
    throw new Refusal(`The branch of ${id} has changed since it was shown. Look at it again.`);

  const at = [iso(Date.now()), task.completedAt ?? ''].sort().at(-1) ?? '';
  const fields = { acceptedWork: { head: work.tip, at }, leftOutOfBatch: undefined };
  if (repository && work.tip !== task.head) await holdCommits(context, repository, { ...task, ...fields });
  apply(id, (current) => ({ ...current, ...fields }));
  return [];
}
