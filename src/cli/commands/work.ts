import { openWorkspace } from '../../operations/open.ts';
import { InputError } from '../../state/errors.ts';
import { title } from '../../state/task.ts';
import { paintDiff } from '../../terminal/diff.ts';
import { print, printJson, printPainted, tell } from '../../terminal/print.ts';
import { diffs } from '../../views/work.ts';
import type { Call } from '../call.ts';

export async function diff({ dir, args, flags }: Call<{ stat?: boolean; ready?: boolean }>): Promise<void> {
  const { stat, ready, json } = flags;
  if (args.length === 0 && !ready)
    throw new InputError(
      'Name a task, as in `agents diff k3f9`, or take all that are ready with `agents diff --ready`.',
    );
  const found = await diffs(dir, args, { stat, ready, exact: !json && !process.stdout.isTTY });
  const isOne = args.length === 1 && !ready;
  if (json) {
    const rows = found.map(({ task: { taskId, branch }, diff: text }) => ({ taskId, branch, diff: text }));
    return printJson(isOne ? rows[0] : rows);
  }
  if (found.length === 0) tell('No task is ready.');
  for (const { task, diff: text } of found) {
    // `git apply` passes over a line like this.
    if (!isOne && text.length > 0) print(`# ${task.taskId}: ${title(task, 72)}`, 'yellow');
    if (text.length === 0)
      tell(`Task ${task.taskId} has no changes${task.status === 'running' ? ' committed yet' : ''}.`);
    else if (typeof text === 'string') printPainted(paintDiff(text));
    else process.stdout.write(text);
  }
}

export async function open({ dir, args: [typed = ''], flags }: Call): Promise<void> {
  const { task, path, resume, setup } = await openWorkspace(dir, typed);
  if (flags.json) return printJson({ taskId: task.taskId, path, resume });
  print(path);
  if (resume) print(resume);
  if (setup) tell(`Setup has not run in it: ${setup}`);
  if (task.branch) tell(`Commits that you make there stay on ${task.branch}, and \`agents merge\` takes them too.`);
}
