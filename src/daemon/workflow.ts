// Carries out what src/workflows decides. The workflow's own file is saved last, so each move is safe to repeat.
import { join, unresolved } from '../git/combine.ts';
import { findRepository } from '../git/repository.ts';
import { Refusal } from '../state/errors.ts';
import { writeAtomic } from '../state/files.ts';
import type { Task } from '../state/task.ts';
import { createTasks } from '../state/task-file.ts';
import { transition } from '../state/transitions.ts';
import type { Move } from '../workflows/move.ts';
import { refOf, tipOf } from '../workspace/ancestry.ts';
import { holdCommits } from '../workspace/holds.ts';
import { checkedOutByUser, locate } from '../workspace/locate.ts';
import { prepareBranch } from '../workspace/prepare.ts';
import { removeIfSaved } from '../workspace/save.ts';
import type { Context } from './context.ts';

export async function begin(context: Context, task: Task): Promise<void> {
  if (task.kind === 'goal') await prepareBranch(context, task);
  context.update(task.taskId, (current) =>
    current.status === 'pending' ? transition(current, { status: 'running' }) : current,
  );
}

export async function makeMove(
  context: Context,
  task: Task,
  { create = [], land, document, fields, end }: Move,
): Promise<void> {
  const { dir, store } = context;
  const head = land && (await landOnBranch(context, task, land));
  if (document) writeAtomic(dir.pipelineFile(task.taskId), document);
  for (const step of create) {
    if (!store.has(step.taskId)) createTasks(dir, [step]);
    store.load(step.taskId);
  }
  if (!fields && !end) return;
  context.update(task.taskId, (current) => {
    if (current.status !== 'running') return current;
    const next = { ...current, ...fields, ...(head && { head }) };
    return end ? transition(next, end) : next;
  });
}

/** The start of a merge step. It is complete at once if there is no conflict, and nothing new for a check to see. */
export async function merge(context: Context, step: Task, isChecked: boolean): Promise<void> {
  const { head, startCommit, conflicts, after = [] } = await prepareBranch(context, step);
  const isKnown = head === startCommit || head === context.store.get(after[0] ?? '')?.head;
  if (!conflicts && (!isChecked || isKnown))
    context.update(step.taskId, (current) =>
      current.status === 'pending' ? transition(current, { status: 'complete' }) : current,
    );
}

/** Moves the goal's branch on to a finished merge, and removes the steps' branches that it now holds. */
async function landOnBranch(context: Context, goal: Task, merge: Task): Promise<string | undefined> {
  const repository = await findRepository(context.dir.project);
  const git = repository?.git;
  const [tip, merged] = git ? await Promise.all([tipOf(git, goal), tipOf(git, merge)]) : [];
  if (!git || !tip || !merged) return undefined;
  const taken = await checkedOutByUser(context, goal);
  if (taken) throw new Refusal(`${taken}. Switch to another branch there, and the goal will go on.`);
  const unsaved = await removeIfSaved(context, goal);
  if (unsaved.length > 0)
    throw new Refusal(
      `its worktree has uncommitted changes (${unsaved[0]}). Commit or remove them, and the goal will go on.`,
    );
  const { head, conflicts } = await join(git, tip, merged, 'Merge commits made by hand');
  const left = [...new Set([...(await unresolved(git, head, goal.conflicts ?? [])), ...conflicts])];
  if (goal.conflicts || left.length > 0)
    context.update(goal.taskId, (current) => ({ ...current, conflicts: left.length > 0 ? left : undefined }));
  await git.text(['update-ref', refOf(goal), head]);
  await holdCommits(context, repository, { ...goal, head });
  for (const step of [merge, ...(merge.after ?? []).flatMap((id) => context.store.get(id) ?? [])]) {
    const own = await tipOf(git, step);
    const inUse = (await locate(context, step)).worktree || (await checkedOutByUser(context, step));
    if (own && own === step.head && !inUse && (await git.isAncestor(own, head)))
      await git.text(['update-ref', '-d', refOf(step)]);
  }
  return head;
}
