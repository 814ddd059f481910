import { once } from 'node:events';
import { ending, holder } from '../../state/messages.ts';
import { isReview } from '../../state/steps.ts';
import { isFinished } from '../../state/task.ts';
import { logView } from '../../terminal/log-view.ts';
import { print, printJson, tell } from '../../terminal/print.ts';
import { plain } from '../../text/plain.ts';
import { clock } from '../../text/time.ts';
import { findId } from '../../views/find.ts';
import { type LogSink, readLogs } from '../../views/logs.ts';
import type { Call } from '../call.ts';

export async function logs({
  dir,
  args: [typed = ''],
  flags,
}: Call<{ follow?: boolean; raw?: boolean }>): Promise<void> {
  const task = await readLogs(dir, findId(dir, typed), flags.raw ? RAW : flags.json ? jsonLines() : readable(), flags);
  if (isFinished(task) || task.status === 'running') return;
  if (task.attempts.length === 0 || flags.follow)
    tell(`Task ${task.taskId} is pending. To see why: agents status ${task.taskId}`);
}

const RAW: LogSink = {
  async bytes(data, stream) {
    // Byte for byte in a pipe or a file. A terminal would obey what is in it.
    if (!process[stream].write(process[stream].isTTY ? plain(data.toString()) : data))
      await once(process[stream], 'drain');
  },
};

function jsonLines(): LogSink {
  let attempt = 0;
  return {
    begin(_attempt, number) {
      attempt = number;
    },
    event(event) {
      if (event.type !== 'progress') printJson({ attempt, ...event }, 0);
    },
  };
}

function readable(): LogSink {
  const view = logView((text) => process.stdout.write(text));
  return {
    event: view.event,
    begin(attempt, number) {
      print(
        `── ${number}. ${holder(attempt)}${isReview(attempt) ? ', reviewing' : ''}, ${clock(attempt.startedAt)}`,
        'bold',
      );
    },
    end(attempt) {
      view.flush();
      print(`── ${ending(attempt)}\n`, 'dim');
    },
  };
}
