import { findDaemon } from '../daemon/find.ts';
import type { Directory } from '../state/directory.ts';
import type { Task } from '../state/task.ts';
import { clock } from '../text/time.ts';

export function whenItStarts(dir: Directory, task?: Task): string {
  const at = task?.at && Date.parse(task.at) > Date.now() ? clock(task.at) : undefined;
  if (!findDaemon(dir)?.open) return `It waits for \`agents run\`${at ? `, and then until ${at}` : ''}.`;
  return `The daemon is running, so it begins ${at ? `at ${at}` : task?.after ? 'after the tasks that it follows' : 'now, or as soon as a slot and a provider are free'}.`;
}
