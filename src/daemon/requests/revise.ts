import { isEmpty } from '../../git/diff.ts';
import { findRepository, type Repository } from '../../git/repository.ts';
import { mergeIdOf } from '../../schedule/parents.ts';
import type { Request } from '../../state/requests.ts';
import { CATCH_UP } from '../../state/requests.ts';
import type { Task, TaskChange } from '../../state/task.ts';
import type { TaskStore } from '../../state/task-store.ts';
import { waiting } from '../../state/transitions.ts';
import { iso } from '../../text/time.ts';
import { baseTip } from '../../workspace/ancestry.ts';
import { holdCommits } from '../../workspace/holds.ts';
import { landingIn, versionOf } from '../../workspace/landed.ts';
import { hasLostStart, ownChange } from '../../workspace/own-change.ts';
import { removeIfSaved } from '../../workspace/save.ts';
import { standingOf } from '../../workspace/standing.ts';
import type { Context } from '../context.ts';
import {
  type Apply,
  keptReadOnly,
  NO_COMMITS,
  refuseIfBlocked,
  refuseIfCheckedOut,
  reviveWhole,
  withNothingLeft,
} from './tasks.ts';

export async function revise(
  context: Context,
  apply: Apply,
  task: Task,
  { feedback, update, caller }: Extract<Request, { type: 'revise' }>,
): Promise<string[]> {
  const repository = task.head ? await findRepository(context.dir.project) : undefined;
  const fields = {
    ...keptReadOnly(task),
    unmarked: undefined,
    ...(repository && (await fieldsToRevise(context, repository, task, update))),
  };
  refuseIfBlocked(context, { ...task, ...fields });
  await refuseIfCheckedOut(context, task, 'revise');
  const children = await staleChildren(context, task);
  if (repository && !task.branch && update) await removeIfSaved(context, task);
  if (repository && fields.merged) await holdCommits(context, repository, { ...task, ...fields });
  reviveWhole(context, task);
  apply(task.taskId, (current) => ({
    ...waiting(current),
    step: undefined,
    revisions: [...(current.revisions ?? []), feedback],
    update: update || undefined,
    account: feedback === CATCH_UP ? current.account : withNothingLeft(current),
    ...fields,
    caller,
  }));
  return children.map((id) => `Task ${id} started from this work. Bring it up to date too: agents revise ${id}`);
}

async function fieldsToRevise(
  { store }: Context,
  repository: Repository,
  task: Task,
  update: boolean,
): Promise<TaskChange> {
  const git = repository.git.cached();
  const after = update ? withoutDiscarded(store, task) : task.after;
  // A reader has nothing to keep, and starts again from its parents' work as it now stands.
  if (!task.branch) return update ? { after, ...NO_COMMITS, conflicts: undefined } : {};
  // What it has done so far is on its goal's branch, whatever has become of that branch's history.
  const goal = store.get(task.partOf ?? '');
  if (goal?.kind === 'goal' && goal.landed?.includes(mergeIdOf(task)))
    return { after, ...NO_COMMITS, head: task.head, startCommit: task.head, baseCommit: task.head };
  if (await hasLostStart(git, task)) return { after, update: true };
  // Once the branch has moved on, a merge that the user made by hand could no longer be recognised.
  const [base, own] = await Promise.all([baseTip(git, task.base), ownChange(git, store, task)]);
  if (!base || !own || own.to === task.merged?.head || (await isEmpty(git, own))) return { after };
  const commit = await landingIn(git, store, versionOf(task, own), base);
  return { after, ...(commit && { merged: { commit, head: own.to, at: iso(Date.now()), into: task.base } }) };
}

/** Its parents, with each one that has been discarded replaced by its own. Otherwise it would wait for that one. */
function withoutDiscarded(store: TaskStore, { after = [] }: Task): string[] | undefined {
  const ids = new Set(after);
  for (const id of ids)
    if (store.load(id)?.discarded) for (const further of store.get(id)?.after ?? []) ids.add(further);
  const kept = [...ids].filter((id) => store.has(id) && !store.get(id)?.discarded);
  return kept.length > 0 ? kept : undefined;
}

/** The tasks that would be left stale, if this one's work were changed or thrown away. */
export async function staleChildren({ dir, store }: Context, task: Task): Promise<string[]> {
  const children = store.all().filter(({ after, branch, partOf }) => after?.includes(task.taskId) && branch && !partOf);
  const git = children.length > 0 ? (await findRepository(dir.project))?.git.cached() : undefined;
  const stale: string[] = [];
  for (const child of children) {
    // This is only advice, so a child that git cannot read is no reason to refuse.
    const standing = git && (await standingOf(git, store, child).catch(() => undefined));
    if (standing?.state === 'unmerged' && standing.brings.some(({ taskId }) => taskId === task.taskId))
      stale.push(child.taskId);
  }
  return stale;
}
