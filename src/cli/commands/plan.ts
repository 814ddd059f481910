import type { GoalOptions } from '../../library/queue.ts';
import type { PipelineOptions } from '../../operations/pipeline.ts';
import { print, printJson, tell, warn } from '../../terminal/print.ts';
import { rulingText } from '../../workflows/pipeline.ts';
import type { Call } from '../call.ts';
import { detachOnInterrupt } from '../events.ts';
import { followNow, promptIn, whenItStarts } from './start.ts';

export async function plan(call: Call<GoalOptions & { wait?: boolean }>): Promise<void> {
  const { dir, queue, args, flags } = call;
  // A draft is planned now, since its purpose is to be read.
  const wait = flags.wait || flags.draft;
  const goal = await queue.startGoal(await promptIn(args), { ...flags, wait });
  (flags.json ? tell : print)(`Goal ${goal.taskId} is pending.`);
  if (wait) return followNow(call, [goal], ([ended]) => ended);
  if (flags.json) printJson(goal);
  tell(whenItStarts(dir, goal));
}

export async function pipeline(call: Call<PipelineOptions & { chain?: string }>): Promise<void> {
  const { dir, queue, args, flags } = call;
  detachOnInterrupt();
  const result = await queue.pipeline(await promptIn(args), {
    ...flags,
    onEvent: ({ type, message }) => (type === 'notice' ? warn : tell)(message),
  });
  const { verdict, reasoning, deliverable, fixes, goal } = result;
  if (flags.json) printJson({ verdict, reasoning, deliverable, fixes, goal });
  else print(rulingText(result));
  tell(`Saved as ${dir.relative(result.file)}`);
  if (verdict === 'rejected') process.exitCode = 1;
  if (goal) await followNow(call, [{ taskId: goal }], () => undefined);
}
