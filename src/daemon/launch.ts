import fs from 'node:fs';
import path from 'node:path';
import { markerOf, treeOf } from '../process/attempt-tree.ts';
import { MARKER } from '../process/environment.ts';
import { supervise } from '../process/supervisor.ts';
import { stopTree } from '../process/tree.ts';
import { rulesFor } from '../rules/rules.ts';
import { inputFor, obstacleTo } from '../schedule/availability.ts';
import type { Launch } from '../schedule/decide.ts';
import { nextStep } from '../schedule/steps.ts';
import { began } from '../schedule/transitions.ts';
import { removeFile } from '../state/files.ts';
import { notesFile } from '../state/notes.ts';
import { removeSentinel } from '../state/sentinel.ts';
import type { Task } from '../state/task.ts';
import { iso } from '../text/time.ts';
import { prepare } from '../workspace/prepare.ts';
import type { Context } from './context.ts';
import { programFor } from './program.ts';
import { prepareToSend, remoteProgram } from './remote.ts';
import { merge } from './workflow.ts';

/** Starts an attempt. It starts nothing if the task has changed meanwhile; the next pass decides afresh. */
export async function launch(context: Context, order: Launch): Promise<void> {
  const { dir, store, configuration } = context;
  const id = order.task.taskId;
  const rules = rulesFor(order.task, configuration, store);
  if (typeof rules === 'string') return;
  const number = order.task.attempts.length + 1;
  const files = {
    done: dir.taskFile(id, 'done'),
    stdout: dir.attemptFile(id, number, 'log'),
    stderr: dir.attemptFile(id, number, 'err'),
  };
  if (fs.existsSync(files.stdout)) {
    // An attempt with this number has run before, so an old copy of the task was saved over the file.
    await stopTree(treeOf(dir, id), { ask: 'everyone', grace: 2000 });
    for (const file of [files.stdout, files.stderr]) removeFile(file);
  }

  if (order.task.role === 'merge' && !order.task.head) return merge(context, order.task, rules.verify !== undefined);
  const { host } = order;
  const { task, workspace } = await (host ? prepareToSend : prepare)(context, order.task);
  // A worktree that had to be made again needs its setup again.
  if (nextStep(host ? { ...task, prepared: true } : task, rules).step !== order.step) return;
  const program = await (host
    ? remoteProgram(context, { ...order, task, host }, rules, workspace)
    : programFor(context, { ...order, task }, rules, workspace));
  const env = {
    ...program.env,
    // Without its own .git, which an agent can delete, git would climb to whatever repository lies above the folder.
    ...(workspace.kind !== 'project' && {
      GIT_CEILING_DIRECTORIES: [path.dirname(workspace.top), program.env.GIT_CEILING_DIRECTORIES ?? []]
        .flat()
        .join(':'),
    }),
    PWD: program.cwd,
    AGENTS_DIR: dir.root,
    AGENTS_TASK_ID: id,
    [MARKER]: markerOf(dir, id),
  };
  const { argv, cwd, stdin } = program;
  const supervisor =
    argv && (await supervise({ argv, cwd, env, attempt: number, files: { ...files, stdin } }, () => context.wake(id)));
  try {
    if (!isSameTask(store.load(id), task) || !isStillFree(context, order)) return supervisor?.abandon();
    removeSentinel(dir, id, 'done');
    const { pid, start: pidStart } = supervisor?.identity ?? {};
    const attempt = {
      step: order.step,
      ...program.fields,
      pid,
      pidStart,
      startedIn: dir.root,
      startedAt: iso(Date.now()),
    };
    const paths = { planFile: dir.relative(notesFile(dir, task)), logFile: dir.relative(files.stdout) };
    if (context.update(id, (current) => ({ ...began(current, attempt), ...paths }))) return supervisor?.go();
    supervisor?.abandon();
  } catch (error) {
    supervisor?.abandon();
    throw error;
  }
}

function isSameTask(a: Task | undefined, b: Task): boolean {
  const keys = new Set([...Object.keys(a ?? {}), ...Object.keys(b)]);
  return [...keys].every((key) => JSON.stringify(a?.[key]) === JSON.stringify(b[key]));
}

/** Another attempt may have met the provider's limit while the workspace was being made. */
function isStillFree(context: Context, { task, entry, claimant, host }: Launch): boolean {
  return (
    !entry ||
    claimant !== undefined ||
    host !== undefined ||
    !obstacleTo(entry, inputFor(task, context.schedulerInput()), new Map(), true)
  );
}
