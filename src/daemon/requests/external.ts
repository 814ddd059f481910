// The two ends of an external attempt: one that runs in another program, and not under a supervisor.
import fs from 'node:fs';
import type { ProviderEvent } from '../../providers/events.ts';
import { claimable } from '../../schedule/claim.ts';
import { Refusal } from '../../state/errors.ts';
import type { Request } from '../../state/requests.ts';
import { writeDone } from '../../state/sentinel.ts';
import { isWork } from '../../state/steps.ts';
import { openAttempt, type Task } from '../../state/task.ts';
import { withAttempt } from '../../state/transitions.ts';
import type { Context } from '../context.ts';
import { launch } from '../launch.ts';

/** Gives a pending task to an MCP client. Returns nothing while its setup has still to run. */
export async function claim(
  context: Context,
  task: Task,
  { as, holder }: Extract<Request, { type: 'claim' }>,
): Promise<string[] | undefined> {
  // It is asking again, having had no reply in time.
  if (openAttempt(task)?.external?.start === holder.start && openAttempt(task)?.external?.pid === holder.pid) return [];
  const next = claimable(task, context.schedulerInput());
  if (typeof next === 'string') throw new Refusal(`Task ${task.taskId} cannot be claimed: ${next}.`);
  await launch(
    context,
    isWork(next) ? { task, ...next, entry: { provider: as }, claimant: holder } : { task, ...next },
  );
  const launched = context.store.get(task.taskId);
  return launched && openAttempt(launched)?.external ? [] : undefined;
}

/** Writes the log and the sentinel that a supervised attempt would have left, so that it is settled in the same way. */
export function finish(
  context: Context,
  task: Task,
  { attempt: number, end }: Extract<Request, { type: 'finish' }>,
): string[] {
  const id = task.taskId;
  const attempt = task.attempts[number - 1];
  // The last holder of the lock took this result, and died before it replied.
  if (attempt?.external && attempt.exitCode !== undefined) return [];
  if (!attempt?.external || attempt.outcome || attempt.endedAt) {
    throw new Refusal(
      `Task ${id} was taken back (${attempt?.outcome ?? 'lost'}), so this result is refused. Change none of its files.`,
    );
  }
  const events: ProviderEvent[] =
    end.type === 'answer'
      ? [{ type: 'text', text: end.text }, { type: 'success' }]
      : [
          {
            type: 'trouble',
            message: end.text,
            final: true,
            resetAt: end.resetAt,
            kind: end.type === 'release' ? 'error' : undefined,
          },
        ];
  if (end.type === 'release') context.update(id, (current) => withAttempt(current, { released: true }));
  fs.writeFileSync(
    context.dir.attemptFile(id, number, 'log'),
    events.map((event) => `${JSON.stringify(event)}\n`).join(''),
    { flush: true },
  );
  writeDone(context.dir, id, { attempt: number, exitCode: end.type === 'answer' ? 0 : 1 });
  return [];
}
