import { findRepository } from '../../git/repository.ts';
import { Refusal } from '../../state/errors.ts';
import { authorize } from '../../state/kinds.ts';
import type { Request } from '../../state/requests.ts';
import type { Task, TaskChange } from '../../state/task.ts';
import { tipOf } from '../../workspace/ancestry.ts';
import { holdCommits } from '../../workspace/holds.ts';
import { removeIfSaved } from '../../workspace/save.ts';
import type { Context } from '../context.ts';
import { revise } from './revise.ts';
import { type Apply, refuseIfCheckedOut } from './tasks.ts';

/** A revision is saved together with the record of its feedback, so that a kill neither loses nor repeats it. */
export async function recordPullRequest(
  context: Context,
  apply: Apply,
  task: Task,
  { record, merged, revision }: Extract<Request, { type: 'pull-request' }>,
): Promise<string[]> {
  const { taskId } = task;
  const repository = await findRepository(context.dir.project);
  if (!repository) throw new Refusal('The project is no longer in git.');
  const save = async (fields: TaskChange): Promise<Apply> => {
    await holdCommits(context, repository, { ...task, ...fields });
    return (id, change) =>
      apply(id, (current) => (id === taskId ? { ...change(current), ...fields } : change(current)));
  };
  if (!revision) {
    (await save({ onCodeHost: record, ...(merged && { merged }) }))(taskId, (current) => current);
    return [];
  }

  const { feedback, base = task.base, tip, head } = revision;
  authorize(task, 'revise');
  await refuseIfCheckedOut(context, task, 'revise');
  if ((await tipOf(repository.git, task)) !== tip || (await removeIfSaved(context, task)).length > 0)
    throw new Refusal(`Task ${taskId} is being changed by hand. Commit that work, then sync again.`);
  const fields = { onCodeHost: record, base, ...(head && { head, movingFrom: tip }) };
  return revise(context, await save(fields), task, { type: 'revise', taskId, feedback, update: true });
}
