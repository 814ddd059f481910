import type { FollowEvent } from '../operations/event-tracker.ts';
import { follow } from '../operations/follow.ts';
import type { Directory } from '../state/directory.ts';
import { type Task, title, verdictOf } from '../state/task.ts';
import { indent, print, printJson, STATUS_STYLES, tell, warn } from '../terminal/print.ts';
import { count } from '../text/amounts.ts';
import { stepsOf } from '../views/find.ts';
import { recordedWarnings } from '../views/status.ts';
import { folderOf } from '../views/work.ts';
import type { Call } from './call.ts';

export function detachOnInterrupt(): void {
  process.once('SIGINT', () => {
    tell('\nDetached. The work goes on; see it with: agents status');
    process.exit(130);
  });
}

/** Shows a wait as it happens, with each answer. With --json the events go to stderr. Exit status 1 unless every task completes. */
export async function showProgress(
  dir: Directory,
  json: boolean | undefined,
  following: (onEvent: (event: FollowEvent) => void, onProgress: (message: string) => void) => Promise<Task[]>,
  toJson: (tasks: Task[]) => unknown = (tasks) => tasks,
): Promise<void> {
  detachOnInterrupt();
  let printing: Promise<unknown> = Promise.resolve();
  const show = async (event: FollowEvent): Promise<void> => {
    if (event.type === 'notice') return warn(event.message);
    const line = event.type === 'finished' ? STATUS_STYLES[event.task.status] : undefined;
    (json ? tell : print)(event.message, line);
    if (event.type === 'finished' && !json && !event.task.partOf) await showResult(dir, event.task);
  };
  const inTurn = (printer: () => unknown): void => {
    printing = printing.then(printer);
  };
  const tasks = await following(
    (event) => inTurn(() => show(event)),
    (message) => inTurn(() => (json ? tell : print)(message)),
  ).finally(() => printing);

  const isDrafted = (task: Task): boolean =>
    task.kind === 'goal' && Boolean(task.status === 'running' && task.draft && task.planned);
  const unfinished = tasks.filter(
    (task) => (task.status !== 'complete' || verdictOf(task) === 'rejected') && !isDrafted(task),
  );
  if (json && toJson(tasks) !== undefined) printJson(toJson(tasks));
  for (const goal of json ? [] : tasks.filter(isDrafted))
    for (const step of stepsOf(dir, goal.taskId).filter(({ hold }) => hold))
      print(`  ${title(step, 70)} (${step.skill})\n    ${dir.relative(dir.taskFile(step.taskId))}`);
  if (!json && tasks.length > 1)
    print(
      `${tasks.length - unfinished.length} of ${count(tasks.length, 'task')} complete. For the whole picture: agents report`,
    );
  if (unfinished.length > 0) process.exitCode = 1;
}

/** Follows tasks that this command has queued, and tells all that has happened since it began. */
export const followNow = ({ dir, flags }: Call, tasks: Task[], toJson: (tasks: Task[]) => unknown): Promise<void> =>
  showProgress(dir, flags.json, (onEvent) => follow(dir, tasks, { onEvent, since: performance.timeOrigin }), toJson);

async function showResult(dir: Directory, task: Task): Promise<void> {
  const id = task.taskId;
  const folder = await folderOf(dir, task).catch(() => undefined);
  if (task.status === 'complete' && task.result) print(`\n${indent(task.result)}\n`);
  for (const { message } of task.status === 'complete' ? recordedWarnings(dir, task) : [])
    print(`  ! ${message}`, 'yellow');
  if (task.branch) print(`  Branch: ${task.branch}`);
  if (folder) print(`  Files:  ${folder}`);
  if (task.status === 'complete' && task.branch && task.head !== task.startCommit)
    print(`  Next:   agents diff ${id}, then agents merge ${id}\n`, 'dim');
  if (task.status === 'failed')
    print(
      `  Next:   agents ${task.kind ? 'status' : 'logs'} ${id}, then agents retry ${task.blockedBy ?? id}\n`,
      'dim',
    );
}
