import { runDaemon } from '../../operations/daemon.ts';
import { stop as stopQueue } from '../../operations/stop.ts';
import { print, printJson, tell } from '../../terminal/print.ts';
import { count } from '../../text/amounts.ts';
import type { Call } from '../call.ts';

export function daemon({ dir }: Call): Promise<void> {
  return runDaemon(dir, (line) => tell(line.trimEnd()));
}

export async function stop({ dir, flags }: Call<{ all?: boolean }>): Promise<void> {
  const { pid, running, cancelled } = await stopQueue(dir, flags);
  if (flags.json) return printJson({ stopped: pid ?? null, running, cancelled });
  print(pid ? `Stopped the daemon (PID ${pid}).` : 'No daemon was running.');
  for (const task of cancelled) print(`Task ${task.taskId} is cancelled.`);
  if (flags.all) tell('Tasks that were waiting stay queued. To drop one: agents cancel <id>');
  if (running.length > 0)
    tell(
      `${count(running.length, 'attempt')} still running, to be picked up by the next \`agents run\`. To cancel: agents stop --all`,
    );
}
