import type { GoalOptions } from '../../operations/goal.ts';
import { startGoal } from '../../operations/goal.ts';
import type { PipelineOptions } from '../../operations/pipeline.ts';
import { runPipeline } from '../../operations/pipeline.ts';
import { print, printJson, tell, warn } from '../../terminal/print.ts';
import { findTask } from '../../views/find.ts';
import { whenItStarts } from '../../views/when-it-starts.ts';
import { rulingText } from '../../workflows/pipeline.ts';
import type { Call } from '../call.ts';
import { detachOnInterrupt, followNow } from '../events.ts';
import { promptIn } from './start.ts';

export async function plan(call: Call<GoalOptions>): Promise<void> {
  const { dir, args, flags } = call;
  // A draft is planned now, since its purpose is to be read.
  const wait = flags.wait || flags.draft;
  const goal = await startGoal(dir, await promptIn(args), { ...flags, wait, onWarning: warn });
  (flags.json ? tell : print)(`Goal ${goal.taskId} is pending.`);
  if (wait) return followNow(call, [goal], ([ended]) => ended);
  if (flags.json) printJson(goal);
  tell(whenItStarts(dir, goal));
}

export async function pipeline(call: Call<PipelineOptions>): Promise<void> {
  const { dir, args, flags } = call;
  detachOnInterrupt();
  const result = await runPipeline(dir, await promptIn(args), {
    ...flags,
    onWarning: warn,
    onEvent: ({ type, message }) => (type === 'notice' ? warn : tell)(message),
  });
  const { verdict, reasoning, deliverable, fixes, goal } = result;
  if (flags.json) printJson({ verdict, reasoning, deliverable, fixes, goal });
  else print(rulingText(result));
  tell(`Saved as ${dir.relative(result.file)}`);
  if (verdict === 'rejected') process.exitCode = 1;
  if (goal) await followNow(call, [findTask(dir, goal)], () => undefined);
}
