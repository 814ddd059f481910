// The two ends of a remote attempt, in the coordinator's own files. src/cluster carries what lies between.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { writeBriefing } from '../briefing/briefing.ts';
import { join } from '../git/combine.ts';
import { currentBase, findRepository } from '../git/repository.ts';
import type { Rules } from '../rules/rules.ts';
import type { Launch } from '../schedule/decide.ts';
import { nextStep } from '../schedule/steps.ts';
import { entryName } from '../state/chain.ts';
import { type RemoteJob, type Result, resultSchema } from '../state/cluster.ts';
import { InputError } from '../state/errors.ts';
import { writeAtomic } from '../state/files.ts';
import { addNote, readNotes } from '../state/notes.ts';
import { type Attempt, type Task, title } from '../state/task.ts';
import { readRecord } from '../state/validate.ts';
import { baseTip, refOf, tipOf } from '../workspace/ancestry.ts';
import { locate, type Workspace } from '../workspace/locate.ts';
import { prepareBranch } from '../workspace/prepare.ts';
import { revoke } from '../workspace/revoke.ts';
import { removeIfSaved, type Saved } from '../workspace/save.ts';
import type { Context } from './context.ts';
import type { Program } from './program.ts';
import { referenceFor } from './reference.ts';

/** Gives the task its branch, with all of its work on it, and no worktree here that the result would leave behind. */
export async function prepareToSend(context: Context, given: Task): Promise<{ task: Task; workspace: Workspace }> {
  let task = await prepareBranch(context, given);
  const workspace = await locate(context, task);
  if (workspace.worktree) {
    const fields =
      (await removeIfSaved(context, task)).length > 0
        ? await revoke(context, workspace, task)
        : { prepared: undefined };
    task = context.update(task.taskId, (current) => ({ ...current, ...fields })) ?? task;
  }
  return { task, workspace: await locate(context, task) };
}

/** Writes the order, which the cluster sends once the attempt is on record. */
export async function remoteProgram(
  context: Context,
  launch: Launch & { host: string },
  rules: Rules,
  workspace: Workspace,
): Promise<Program> {
  const { task, step, entry, chosen, command, onBase, host } = launch;
  const file = (kind: 'prompt' | 'order'): string =>
    context.dir.attemptFile(task.taskId, task.attempts.length + 1, kind);
  const repository = await findRepository(context.dir.project);
  // A reader with no branch reads the base, since the user's own checkout cannot be sent.
  const commit = onBase
    ? task.startCommit
    : repository &&
      ((await tipOf(repository.git, task)) ??
        (await baseTip(repository.git, task.base ?? (await currentBase(repository)))));
  if (!commit)
    throw new InputError('it has no commit to start from. Set "base" in its file to a branch, then retry it.');
  const { hits, warning } = entry ? await referenceFor(context, task) : {};
  const briefing = entry
    ? await writeBriefing(context, { task, step: step === 'review' ? step : 'work', workspace, hits })
    : `${command}\n`;
  const order: RemoteJob = {
    id: `j${randomBytes(8).toString('hex')}`,
    title: title(task, 72),
    step,
    commit,
    entry: entry && entryName(entry),
    briefing,
    readOnly: rules.readOnly || step === 'review',
    confined: task.confined,
    conflicts: step === 'work' ? task.conflicts : undefined,
    setup:
      step !== 'review' && nextStep({ ...task, prepared: undefined }, rules).step === 'setup' ? rules.setup : undefined,
    verify: command ?? rules.verify,
  };
  if (entry) fs.writeFileSync(file('prompt'), briefing);
  writeAtomic(file('order'), JSON.stringify(order));
  const offered = context.configuration.cluster?.hosts.find(({ name }) => name === host)?.providers;
  const api = offered?.find(({ name }) => name === entry?.provider)?.api;
  return {
    cwd: workspace.cwd,
    env: {},
    stdin: '',
    fields: { ...entry, command, onBase: onBase || undefined, chosen, warning, api, host, job: order.id },
  };
}

export const resultOf = ({ dir }: Context, task: Task): Result | undefined =>
  readRecord(dir.attemptFile(task.taskId, task.attempts.length, 'result'), resultSchema);

/** Puts a worker's checkpoint on the task's branch, and its notes with the others. Safe to repeat. */
export async function takeIn(
  context: Context,
  { repository }: Workspace,
  task: Task,
  attempt: Attempt,
  result?: Result,
): Promise<Saved> {
  const notes = result?.notes.replace(/^## .*\n+/, '');
  if (notes && !readNotes(context.dir, task).endsWith(notes))
    addNote(context.dir, task, `${attempt.provider}@${attempt.host}`, notes);
  const head = attempt.step === 'work' && task.branch ? result?.head : undefined;
  if (!head || !repository) return { changed: result?.attempt?.changed };
  const { git } = repository;
  const tip = (await tipOf(git, task)) ?? head;
  // The user may have committed to the branch meanwhile.
  const merged = await join(git, tip, head, 'Merge commits made by hand');
  await git.text(['update-ref', refOf(task), merged.head]);
  return {
    head: merged.head,
    changed: result?.attempt?.changed,
    unmerged: [...(result?.conflicts ?? []), ...merged.conflicts],
  };
}
