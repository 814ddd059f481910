import * as tasks from '../../operations/tasks.ts';
import type { Directory } from '../../state/directory.ts';
import { print, printJson, tell } from '../../terminal/print.ts';
import { count } from '../../text/amounts.ts';
import { findId } from '../../views/find.ts';
import type { Call } from '../call.ts';
import { followNow, whenItStarts } from './start.ts';

/** Every id is checked before any task is changed. */
async function each(
  { dir, args, flags }: Call,
  change: (dir: Directory, id: string) => Promise<tasks.Changed>,
  done: string,
): Promise<tasks.Changed[]> {
  const results: tasks.Changed[] = [];
  for (const id of args.map((typed) => findId(dir, typed))) {
    const result = await change(dir, id);
    if (!flags.json) print(`Task ${id} ${done}`);
    for (const remark of result.remarks) tell(remark);
    results.push(result);
  }
  if (flags.json) printJson(results.length === 1 ? results[0]?.task : results.map(({ task }) => task));
  return results;
}

export const cancel = (call: Call): Promise<unknown> =>
  each(
    call,
    async (_dir, id) => ({ task: await call.queue.cancel(id), remarks: [] }),
    'is cancelled. Any work that it did is kept.',
  );

export const discard = (call: Call): Promise<unknown> => each(call, tasks.discard, 'is discarded.');

export async function release(call: Call): Promise<void> {
  await each(call, tasks.release, 'is released.');
  tell(whenItStarts(call.dir));
}

export async function retry(call: Call): Promise<void> {
  const [first] = await each(call, tasks.retry, 'is pending again.');
  tell(whenItStarts(call.dir, first?.task));
}

export async function revise(call: Call<{ update: boolean; wait?: boolean }>): Promise<void> {
  const { dir, flags } = call;
  const [typed = '', ...words] = call.args;
  const { task, remarks } = await tasks.revise(dir, typed, words.length > 0 ? words.join(' ') : undefined, flags);
  (flags.json ? tell : print)(`Task ${task.taskId} is pending again, to continue from where it ended.`);
  for (const remark of remarks) tell(remark);
  if (flags.wait) return followNow(call, [task], ([revised]) => revised);
  if (flags.json) printJson(task);
  tell(whenItStarts(dir));
}

export function note({ dir, args: [typed = '', ...words], flags }: Call): void {
  const task = tasks.note(dir, typed, words.join(' '));
  if (flags.json) printJson(task);
  else
    print(
      `Noted. The next attempt at task ${task.taskId} will read it${task.status === 'running' ? ', but not the one running now' : ''}.`,
    );
}

export async function prune({ dir, flags }: Call<{ olderThan?: string }>): Promise<void> {
  const { olderThan = '30d' } = flags;
  const { removed, remarks } = await tasks.prune(dir, olderThan);
  for (const remark of remarks) tell(remark);
  if (flags.json) printJson({ removed });
  else print(`Removed ${count(removed.length, 'task')} that finished more than ${olderThan} ago.`);
}
