import { unresolved } from '../../git/combine.ts';
import type { Git } from '../../git/git.ts';
import { type Landing, land } from '../../git/land.ts';
import { branchName, currentBase, findRepository } from '../../git/repository.ts';
import { Refusal } from '../../state/errors.ts';
import { authors, type Task, title } from '../../state/task.ts';
import { cutMiddle, oneLine, plain, someOf } from '../../text/plain.ts';
import { iso } from '../../text/time.ts';
import type { Context } from '../context.ts';
import { family, isMergedInto, notTheirsToBring, tipOf } from '../workspace/lineage.ts';
import { locate } from '../workspace/place.ts';
import { notOnBranch, removeIfSaved } from '../workspace/save.ts';
import { type Apply, requireFinished } from './tasks.ts';

/** Merges all of the tasks, parents first, or none. */
export async function merge(context: Context, apply: Apply, named: Task[]): Promise<string[]> {
  const repository = await findRepository(context.dir.project);
  if (!repository)
    throw new Refusal("This project is not in a git repository. A task's files are in its folder under workspace/.");
  const { git } = repository;
  const target = await currentBase(repository);
  if (named.some(({ taskId }) => branchName(taskId) === target))
    throw new Refusal(`You are on ${target} itself. Switch to the branch that it should go into, then merge again.`);
  const related = family(context.store, named);
  const ordered = related.filter(({ taskId }) => named.some((task) => task.taskId === taskId));
  const landings = await Promise.all(ordered.map((task) => landingOf(context, git, task, target)));
  const before = await git.commit('HEAD');
  const results = await land(git, landings, notTheirsToBring(context.store, named));

  const remarks: string[] = [];
  const marked = new Set(ordered.map(({ taskId }) => taskId));
  const mark = (task: Task, commit: string, head: string): void =>
    apply(task.taskId, (current) => ({ ...current, merged: { commit, head, at: iso(Date.now()) } }));
  for (const [index, task] of ordered.entries()) {
    const { commit = '', empty } = results[index] ?? {};
    const head = landings[index]?.head ?? '';
    if (!empty || task.merged?.head !== head) mark(task, commit, head);
    const caveat =
      task.status === 'complete' ? '' : `\nNote that the task is ${task.status}, so its work may be unfinished.`;
    remarks.push(
      empty
        ? `Task ${task.taskId} adds nothing to this branch.`
        : `Merged ${task.taskId} as ${commit.slice(0, 8)}: ${subject(task)}${caveat}`,
    );
    for (const parent of related.filter(({ taskId, branch }) => branch && !marked.has(taskId))) {
      const tip = await tipOf(git, parent);
      if (!tip || !(await git.isAncestor(tip, head)) || (before && (await isMergedInto(git, parent, tip, before))))
        continue;
      marked.add(parent.taskId);
      mark(parent, commit, tip);
      remarks.push(`That includes the work of ${parent.taskId}, which it follows.`);
    }
    await removeIfSaved(context, task);
  }
  return remarks;
}

async function landingOf(context: Context, git: Git, task: Task, target: string): Promise<Landing> {
  const id = task.taskId;
  requireFinished(task, 'merge');
  const head = task.branch && (await tipOf(git, task));
  if (!head)
    throw new Refusal(
      `Task ${id} has no branch to merge${task.here ? ': it worked in your checkout' : ''}. See: agents status ${id}`,
    );
  const { worktree } = await locate(context, task);
  const unsaved = await notOnBranch(worktree, task);
  if (unsaved.length > 0) {
    throw new Refusal(
      `Task ${id} has uncommitted work in ${worktree?.top}: ${someOf(unsaved)}. Nothing was changed. Put it on the branch or remove it (a submodule's commits must be pushed), then merge again.`,
    );
  }
  const markers = await unresolved(git, head, task.conflicts ?? []);
  if (markers.length > 0)
    throw new Refusal(
      `Task ${id} still has conflict markers in ${someOf(markers)}. Nothing was changed. Have them resolved with: agents revise ${id}`,
    );

  const providers = [...new Set([task, ...context.store.stepsOf(id)].flatMap(authors))];
  const whole = plain(task.prompt).trim();
  const body = whole.toLowerCase() === subject(task).toLowerCase() ? [] : [cutMiddle(whole, 2000, '\n[…]\n')];
  const trailers = [`Task: ${oneLine(id)}`, ...(providers.length > 0 ? [`Providers: ${providers.join(', ')}`] : [])];
  // `revise` merges the task's base in, which mends nothing if the conflict is with another branch.
  const first =
    task.base && task.base !== target
      ? `It started from ${task.base}: merge it there, or set "base" in its file to ${target} and have`
      : 'Have';
  return {
    head,
    message: [subject(task), ...body, trailers.join('\n')].join('\n\n'),
    onConflict: (files) =>
      `Task ${id} conflicts with this branch in ${someOf(files, 50)}. Nothing was changed. ${first} an agent resolve that with: agents revise ${id}`,
  };
}

/** The prompt's first line, without a Markdown heading's marks. */
function subject(task: Task): string {
  const [line = ''] = (task.title ?? task.prompt).trim().split('\n', 1);
  return oneLine(line.replace(/^#+\s*/, ''), 72) || title(task, 72);
}
