import { edit as editTask, type TaskEdits } from '../../operations/edit.ts';
import { print, printJson, tell } from '../../terminal/print.ts';
import { findTask } from '../../views/find.ts';
import { whenItStarts } from '../../views/when-it-starts.ts';
import type { Call } from '../call.ts';
import { editInEditor } from '../edit/editor.ts';
import { promptIn } from './start.ts';

/** Each `--no-…` gives false. */
type Flags = Pick<TaskEdits, 'prompt' | 'agent' | 'title' | 'priority' | 'hold' | 'verify' | 'review'> & {
  chain?: string | false;
  after?: string[] | false;
  at?: string | false;
};

const removedIfFalse = <T>(value: T | false): T | null => (value === false ? null : value);

export async function edit({ dir, args: [typed = ''], flags }: Call<Flags>): Promise<void> {
  const { agent, title, priority, hold, verify, review, json } = flags;
  const edits: TaskEdits = {
    agent,
    title,
    priority,
    hold,
    verify,
    review,
    prompt: flags.prompt === undefined ? undefined : await promptIn([flags.prompt]),
    chain: removedIfFalse(flags.chain),
    after: removedIfFalse(flags.after),
    at: removedIfFalse(flags.at),
  };
  const hasFlags = Object.values(edits).some((value) => value !== undefined);
  const changed = await (hasFlags ? editTask(dir, typed, edits) : editInEditor(dir, typed));
  const task = changed?.task ?? findTask(dir, typed);
  if (json) printJson(task);
  else print(`Task ${task.taskId} is ${changed ? 'edited' : 'unchanged'}.`);
  for (const remark of changed?.remarks ?? []) tell(remark);
  if (changed && task.status === 'pending') tell(whenItStarts(dir, task));
}
