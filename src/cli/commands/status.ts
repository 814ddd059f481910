import { hoursText } from '../../config/hours.ts';
import type { Usage } from '../../process/usage.ts';
import { explainWait } from '../../schedule/explain.ts';
import { idsOf } from '../../state/batch.ts';
import type { Directory } from '../../state/directory.ts';
import { InputError } from '../../state/errors.ts';
import { MB } from '../../state/files.ts';
import { holder } from '../../state/messages.ts';
import { isReview } from '../../state/steps.ts';
import { inStepOrder, STATUSES, type Task, title } from '../../state/task.ts';
import { dotted } from '../../terminal/format.ts';
import { columns, print, printJson, printPainted, STATUS_STYLES, tell, warn } from '../../terminal/print.ts';
import { table, wrap } from '../../terminal/table.ts';
import { count } from '../../text/amounts.ts';
import { oneLine, someOf } from '../../text/plain.ts';
import { clock, span } from '../../text/time.ts';
import { explainSpending } from '../../views/budget.ts';
import { type QueueStatus, status as queueStatus, selectTasks, taskStatus, usageOfTasks } from '../../views/status.ts';
import { explainWarning } from '../../views/words.ts';
import type { Call } from '../call.ts';

export async function status({ dir, args: [subject], flags }: Call<{ all?: boolean; watch?: boolean }>): Promise<void> {
  if (flags.watch) {
    if (subject !== undefined || flags.all)
      throw new InputError(
        '--watch shows the overview, and takes nothing else. To follow one task: agents logs <id> -f',
      );
    return (await import('../watch-view.ts')).watchOverview(dir);
  }
  const only = STATUSES.find((name) => name === subject?.toLowerCase());
  if (subject !== undefined && !only) {
    const { task, notes, queue } = await taskStatus(dir, subject);
    announce(queue, flags.json);
    if (flags.json) return printJson(task);
    const { showTask } = await import('../task-view.ts');
    await showTask(
      dir,
      queue.summaryOf(task),
      notes,
      dotted(
        activity(task, queue, (await usageOfTasks(dir, [task])).get(task.taskId)),
        priorityNote(task, queue),
        placeInLine(task, queue),
      ),
    );
    const steps = queue.tasks.filter(({ partOf }) => partOf === task.taskId).sort(inStepOrder);
    return printPainted(steps.length > 0 ? ['', ...(await taskTable(dir, steps, queue))] : []);
  }

  const queue = await queueStatus(dir, { recent: !flags.all && !flags.json && !only });
  announce(queue, flags.json);
  const { daemon, order, problems } = queue;
  if (flags.json)
    return printJson({
      daemon: daemon && { pid: daemon.pid },
      tasks: selectTasks(queue.tasks, { only, all: true }).shown,
      problems,
      order: order.length > 0 ? idsOf(order) : undefined,
    });
  const { shown, hidden } = selectTasks(queue.tasks, { only, all: flags.all, order });

  if (shown.length > 0) printPainted(await taskTable(dir, shown, queue));
  else print(only ? `No ${only} tasks.` : 'No tasks. Queue one with: agents start coder-agent "<what to do>"');
  const next = !only || only === 'pending' ? nextToStart(queue) : '';
  const notes = [next, ...queue.routines, footer(queue, hidden + queue.leftOut.length)].flatMap((text) => wrap(text));
  printPainted(notes.map((line, index) => (index === 0 ? `\n${line}` : line)));
  for (const { message } of queue.problems) warn(message);
}

async function taskTable(dir: Directory, shown: readonly Task[], queue: QueueStatus): Promise<string[]> {
  const usage = await usageOfTasks(dir, shown);
  const short = shortIds([...queue.tasks.map(({ taskId }) => taskId), ...queue.leftOut]);
  const idOf = ({ taskId, partOf }: Task): string => {
    if (!partOf || !taskId.startsWith(partOf)) return columns() < 110 ? short(taskId) : taskId;
    return `└ ${short(partOf)}${taskId.slice(partOf.length)}`;
  };
  const rows = shown.map((task) => ({
    cells: [
      idOf(task),
      task.kind ?? task.agent,
      { text: task.status, style: STATUS_STYLES[task.status] },
      clock(task.createdAt),
      String(task.pid ?? '-'),
      title(task, 200),
    ],
    notes: [
      dotted(activity(task, queue, usage.get(task.taskId)), priorityNote(task, queue)),
      ...pressingWarnings(task, queue),
    ],
  }));
  return table(['Task ID', 'Agent', 'Status', 'Created At', 'PID', 'Prompt'], rows);
}

function priorityNote(task: Task, queue: QueueStatus): string | false {
  const priority = task.status === 'pending' ? queue.priorityOf(task) : 0;
  return priority !== 0 && `priority ${priority}`;
}

function placeInLine({ taskId }: Task, { order }: QueueStatus): string | false {
  const place = idsOf(order).indexOf(taskId) + 1;
  return place > 0 && order.length > 1 && `number ${place} of ${order.length} to start`;
}

/** The table has the same order, but keeps a goal's steps under it. */
function nextToStart(queue: QueueStatus): string {
  const short = shortIds([...idsOf(queue.tasks), ...queue.leftOut]);
  return queue.order.length > 1 ? `Next to start, in order: ${someOf(idsOf(queue.order).map(short), 8)}` : '';
}

const pressingWarnings = (task: Task, queue: QueueStatus): string[] =>
  task.status === 'complete' && !task.merged
    ? queue
        .summaryOf(task)
        .warnings.flatMap((each) => (each.needsAttention ? `! ${oneLine(explainWarning(each, task), 240)}` : []))
    : [];

function announce({ daemon, tasks, finished }: QueueStatus, json?: boolean): void {
  const pending = tasks.filter(
    (task) => task.status === 'pending' && !task.hold && !task.caller && !task.question,
  ).length;
  if (pending > 0 && !daemon?.open)
    warn(`${count(pending, 'task')} waiting, and no daemon runs the queue. Start it: agents run`);
  for (const task of finished) (json ? tell : print)(`Task ${task.taskId} has been marked as ${task.status}.`);
}

/** What an unfinished task is doing, or why one failed. */
function activity(task: Task, queue: QueueStatus, usage?: Usage): string | undefined {
  const { phase, wait } = queue.summaryOf(task);
  if (phase.status === 'failed') return oneLine(phase.error, 240);
  const attempt = phase.status === 'running' && phase.attempt;
  if (!attempt) return wait && explainWait(wait);
  const what = `${holder(attempt)}${isReview(attempt) ? ' is reviewing' : ''}${attempt.external && !attempt.external.guest ? ' has claimed it' : ''}${attempt.outcome ? ' (being stopped)' : ''}`;
  return dotted(
    what,
    span(Date.now() - Date.parse(attempt.startedAt)),
    usage && `CPU ${Math.round(usage.cpu)}%`,
    usage && `${Math.round(usage.memory / MB)} MB`,
  );
}

/** On a narrow screen, the end of a generated id where that is unique. Every command accepts it. */
function shortIds(ids: readonly string[]): (taskId: string) => string {
  const uses = new Map<string, number>();
  for (const taskId of ids)
    for (const part of new Set([taskId.slice(0, 4), taskId.slice(-4)])) uses.set(part, (uses.get(part) ?? 0) + 1);
  return (taskId) =>
    /^task_\w{16}_\w{4}$/.test(taskId) && uses.get(taskId.slice(-4)) === 1 ? taskId.slice(-4) : taskId;
}

function footer({ daemon, options, limits }: QueueStatus, hidden: number): string {
  const { parallel, only, until, ollama, anyway } = options;
  const flags = [
    parallel && `--parallel ${parallel}`,
    only && `--only ${only.join()}`,
    until && `--until ${clock(until)}`,
    ollama && `--ollama ${ollama}`,
    anyway && '--anyway',
  ].filter(Boolean);
  return dotted(
    daemon && `Daemon running (PID ${daemon.pid})`,
    flags.length > 0 && `last run with ${flags.join(' ')}`,
    limits?.hours && `hours ${hoursText(limits.hours)}`,
    limits?.budget && explainSpending(limits.budget),
    hidden > 0 && `${count(hidden, 'older task')} not shown (--all)`,
  );
}
