import { type Merged, merge as mergeTasks, undoMerge } from '../../operations/merge.ts';
import { type MergeReadyOptions, mergeReady } from '../../operations/merge-ready.ts';
import { InputError } from '../../state/errors.ts';
import { readTask } from '../../state/task-file.ts';
import { print, printJson, tell } from '../../terminal/print.ts';
import { count } from '../../text/amounts.ts';
import { explainResolved } from '../../views/resolved.ts';
import type { Call } from '../call.ts';
import { isAttended } from '../input.ts';

type Flags = { ready?: boolean; except?: string[]; undo?: boolean };

export async function merge(call: Call<Flags>): Promise<void> {
  const { dir, args, flags } = call;
  const { ready, except, undo, json } = flags;
  if (undo && (ready || except || args.length > 0))
    throw new InputError('--undo takes back the whole of the last merge, so it takes no task: agents merge --undo');
  if (except && !ready)
    throw new InputError('--except leaves tasks out of --ready: agents merge --ready --except k3f9');
  if (ready) return landReady(call, { ids: args, except: except?.flatMap((ids) => ids.split(',').filter(Boolean)) });
  if (!undo && args.length === 0)
    throw new InputError(
      'Name the tasks, as in `agents merge k3f9`, or land all that are ready with `agents merge --ready`.',
    );
  const { tasks, remarks }: Merged = await (undo ? undoMerge(dir) : mergeTasks(dir, args, { attended: isAttended() }));
  for (const remark of remarks) (json ? tell : print)(remark);
  if (json) printJson(tasks);
}

export async function landReady({ dir, flags: { json } }: Call, options: MergeReadyOptions): Promise<void> {
  const onProgress = (message: string): void => tell(message, 'dim');
  const { taskIds, remarks, fellShort, ...result } = await mergeReady(dir, {
    ...options,
    attended: isAttended(),
    onProgress,
  });
  const { tested, flaky, resolved, leftOut } = result;
  const say = json ? tell : print;
  for (const line of [...remarks, ...explainResolved(resolved)]) say(line);
  for (const { taskId, why } of leftOut) say(`Left out ${taskId}: ${why}`, 'yellow');
  if (flaky) say('The suite is flaky: it both failed and passed on one tree.', 'yellow');
  const how = tested ? 'Verify has passed on that very tree' : 'Nothing was tested, since no verify is set';
  if (taskIds.length === 0) say(fellShort ? 'Nothing was merged.' : 'Nothing is ready to merge.');
  else say(`${count(taskIds.length, 'task')} landed. ${how}. To take that back: agents merge --undo`, 'bold');
  if (json) printJson({ tasks: taskIds.map((id) => readTask(dir, id)), ...result });
  if (fellShort) process.exitCode = 1;
}
