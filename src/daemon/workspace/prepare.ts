import fs from 'node:fs';
import path from 'node:path';
import { checkpoint, unsavedWork } from '../../git/checkpoint.ts';
import { mergeAll } from '../../git/combine.ts';
import { changedFiles } from '../../git/diff.ts';
import type { Git } from '../../git/git.ts';
import { branchName, branchRef, currentBase, findRepository, type Repository } from '../../git/repository.ts';
import { addWorktree, type Worktree } from '../../git/worktree.ts';
import { InputError } from '../../state/errors.ts';
import { currentAttempts, isFinished, isMerge, type Task } from '../../state/task.ts';
import type { Context } from '../context.ts';
import { copyInto } from './copy.ts';
import { baseTip, family, isMergedInto, notTheirsToBring, squashesOf, tipOf } from './lineage.ts';
import { baseFolder, checkedOutByUser, isReadOnly, isScratch, locate, type Workspace } from './place.ts';

/** Gives a task its branch and no worktree. Returns the task as it then stands. */
export async function startBranch(context: Context, task: Task): Promise<Task> {
  const repository = await findRepository(context.dir.project);
  if (!repository || task.head) return task;
  const fields = await startingPoint(context, repository, task);
  if (fields?.head && fields.branch) await repository.git.text(['update-ref', branchRef(task.taskId), fields.head]);
  const step = fields?.conflicts ? undefined : task.step;
  return context.update(task.taskId, (current) => ({ ...current, ...fields, step })) ?? task;
}

/** Makes the task's workspace, or finds it again. Each step is saved before the next, and is safe to repeat. */
export async function prepare(context: Context, given: Task): Promise<{ task: Task; workspace: Workspace }> {
  let task = given;
  const save = (fields: Partial<Task>): void => {
    task = { ...task, ...fields };
    context.update(task.taskId, (current) => ({ ...current, ...fields }));
  };
  const repository = await findRepository(context.dir.project);
  if (repository && !task.here && !task.head && !isScratch(task)) {
    const start = await startingPoint(context, repository, task);
    if (start) save(start);
  }
  const workspace = await locate(context, task);
  if (workspace.kind === 'worktree' && repository) {
    const { git } = repository;
    let head = await tipOf(git, task);
    if (!head)
      throw new InputError(
        `its branch and commits are gone. Start it afresh with: agents discard ${task.taskId}, then agents retry ${task.taskId}`,
      );
    // Otherwise the user is only opening it, and what they do there is theirs to commit.
    const goesOn = !isFinished(task) && !task.hold;
    if (!workspace.worktree) {
      const taken = await checkedOutByUser(context, task);
      if (taken) throw new InputError(`${taken}. Switch to another branch there, then try again.`);
      if (task.prepared) save({ prepared: undefined });
      if (task.branch) await git.text(['update-ref', branchRef(task.taskId), head]);
      workspace.worktree = await checkOut(
        context,
        repository,
        workspace.top,
        task.branch ? branchName(task.taskId) : head,
        Boolean(task.branch),
      );
    } else if (goesOn && task.branch && (await mayHoldHandwork(task, workspace.worktree))) {
      // A gate would take these for its own leftovers, and they would go with the worktree.
      const kept = await checkpoint(workspace.worktree, branchRef(task.taskId), head, 'Keep changes made by hand');
      head = kept.head;
      if (kept.unmerged.length > 0)
        save({ conflicts: [...new Set([...(task.conflicts ?? []), ...kept.unmerged])], step: undefined });
    }
    if (goesOn && head !== task.head) save({ head });
    if (goesOn && task.update) save({ ...(await catchUp(context, task, workspace.worktree, head)), update: undefined });
  }
  // A new subfolder, or one with only ignored files, is not in the checkout.
  fs.mkdirSync(workspace.cwd, { recursive: true });
  return { task, workspace };
}

const mayHoldHandwork = async (task: Task, worktree: Worktree): Promise<boolean> =>
  task.update || currentAttempts(task).length === 0 || (await unsavedWork(worktree)).length > 0;

/** A throwaway checkout of the commit that the task started from. */
export async function prepareBase(
  context: Context,
  repository: Repository,
  task: Task,
  commit: string,
): Promise<Workspace> {
  const top = baseFolder(context, repository, task.taskId);
  const worktree = await checkOut(context, repository, top, commit, true);
  const cwd = path.join(top, repository.prefix);
  fs.mkdirSync(cwd, { recursive: true });
  return { kind: 'worktree', cwd, top, repository, worktree };
}

function checkOut(
  context: Context,
  repository: Repository,
  top: string,
  checkout: string,
  withCopies: boolean,
): Promise<Worktree> {
  const { dir, configuration } = context;
  // A `worktrees` folder of our making ignores itself too, in case it is inside the project.
  if (fs.mkdirSync(path.dirname(top), { recursive: true }))
    fs.writeFileSync(path.join(path.dirname(top), '.gitignore'), '*\n');
  return addWorktree(repository, top, checkout, async () =>
    withCopies ? copyInto(top, repository.prefix, dir, configuration.settings.copy) : {},
  );
}

/** The base's tip, with each parent's work merged in. Nothing for a reader with no branch to read. */
async function startingPoint(context: Context, repository: Repository, task: Task): Promise<Partial<Task> | undefined> {
  const { git } = repository;
  const readOnly = isReadOnly(context, task);
  const parents = writersBefore(context, task);
  const goalBranch = task.role === 'plan' ? undefined : context.store.get(task.partOf ?? '')?.branch;
  if (readOnly && parents.length === 0 && !goalBranch) return undefined;
  const base = goalBranch ?? task.base ?? (await currentBase(repository));
  const tip = (await baseTip(git, base)) ?? (await rootCommit(repository, base));
  const unmerged: string[] = [];
  for (const parent of parents) {
    const parentTip = await tipOf(git, parent);
    if (parentTip && !(await isMergedInto(git, parent, parentTip, tip))) unmerged.push(parentTip);
  }
  const { head, conflicts } = await mergeAll(
    git,
    tip,
    unmerged,
    squashesOf(context.store, parents),
    'Merge the work that this task follows',
  );
  // A merge's own change is what it brings to the goal.
  const fields = {
    base,
    startCommit: task.role === 'merge' ? tip : head,
    head,
    conflicts: conflicts.length > 0 ? conflicts : task.conflicts,
  };
  if (readOnly) return fields;
  await refuseBlockedName(git);
  // A branch left by an earlier task of the same name is continued, never overwritten.
  const existing = await git.commit(branchRef(task.taskId));
  const fork = existing && ((await git.text(['merge-base', existing, head], { allow: [1] })) || existing);
  return {
    ...fields,
    branch: branchName(task.taskId),
    ...(existing && !isMerge(task) && { startCommit: fork, head: existing, update: true }),
  };
}

/** The parents that have a branch. A reader passes on the work that it read. */
function writersBefore({ store }: Context, task: Task): Task[] {
  const ids = new Set(task.after);
  // Children come before their parents here, so one pass reaches through any number of readers.
  const ancestors = family(store, [task]).reverse();
  for (const { taskId, branch, head, after = [] } of ancestors)
    if (ids.has(taskId) && head && !branch) for (const id of after) ids.add(id);
  return [...ids].flatMap((id) => store.get(id) ?? []).filter(({ branch }) => branch);
}

/** In a repository with no commits yet, work starts from an empty one. */
async function rootCommit(repository: Repository, base: string): Promise<string> {
  const { git } = repository;
  if (base !== (await currentBase(repository))) {
    throw new InputError(
      `its base, '${base}', no longer exists. Set "base" in the task's file to another branch, then retry it.`,
    );
  }
  return git.commitTree(await git.text(['mktree']), [], 'Start from nothing');
}

async function refuseBlockedName(git: Git): Promise<void> {
  if (await git.commit('refs/heads/agents')) {
    throw new InputError(
      "git cannot make agents/<id> while a branch is named 'agents'. Rename it (git branch -m agents <new name>), then retry.",
    );
  }
}

/** Merges a base that has moved into the branch. All of the worktree's work must be in `last`. */
async function catchUp(context: Context, task: Task, worktree: Worktree, last: string): Promise<Partial<Task>> {
  const { git } = worktree;
  // Revising a goal brings the goal up to date.
  const subject = (task.role === 'revise' && context.store.get(task.partOf ?? '')) || task;
  const tip = task.branch && subject.base && (await baseTip(git, subject.base));
  if (!tip) return {};
  const squashed = notTheirsToBring(context.store, [subject]);
  const message = `Merge ${subject.base}`;
  const { head, conflicts } = await mergeAll(git, last, [tip], squashed, message);
  const start = await mergeAll(git, task.startCommit ?? tip, [tip], squashed, message);
  const all = [...new Set([...(task.conflicts ?? []), ...conflicts])];
  // Saved first: once the branch has moved, a second run would find no conflicts.
  if (all.length > 0) context.update(task.taskId, (current) => ({ ...current, conflicts: all }));
  if (head !== last) {
    // The base may now track a file that setup made. All else that a reset overwrites is a gate's leftovers.
    const incoming = new Set(await changedFiles(git, { from: last, to: head }));
    worktree.excluded = Object.fromEntries(Object.entries(worktree.excluded).filter(([file]) => !incoming.has(file)));
    await git.text(['reset', '--quiet', '--hard', head]);
  }
  return {
    head,
    startCommit: start.head,
    conflicts: all.length > 0 ? all : undefined,
    prepared: head === last ? task.prepared : undefined,
  };
}
