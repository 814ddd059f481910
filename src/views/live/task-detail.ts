import type { Tokens } from '../../state/attempt.ts';
import { totalTokens } from '../../state/attempt.ts';
import { InputError } from '../../state/errors.ts';
import { isWorkflow, refusalOf } from '../../state/kinds.ts';
import { ending, holder } from '../../state/messages.ts';
import { readNotes } from '../../state/notes.ts';
import { isAsking, isFinished, type Task, title } from '../../state/task.ts';
import { cutMiddle } from '../../text/plain.ts';
import { findId } from '../find.ts';
import type { OwnWords } from '../own-words.ts';
import type { ViewContext } from '../summary.ts';
import { categorize, summarize } from '../summary.ts';
import { type GraphNode, graphOf } from './goal-graph.ts';
import type { TaskRow } from './task-row.ts';
import { rowOf } from './task-row.ts';
import { type Bar, stateOf } from './timeline.ts';

export type TaskAction = 'answer' | 'merge' | 'retry' | 'release' | 'revise' | 'note' | 'cancel';

export type TaskDetail = TaskRow &
  Pick<Task, 'result' | 'error' | 'branch' | 'base' | 'chain' | 'after' | 'revisions'> & {
    ownWords: OwnWords;
    notes: string;
    tokens: Tokens;
    attempts: (Task['attempts'][number] & { by: string; state: Bar['state']; ending?: string; host?: string })[];
    whole?: { taskId: string; title: string };
    steps: GraphNode[];
    /** What makes sense in its present state. The lock's holder has the last word. */
    actions: TaskAction[];
  };

export class NoSuchTask extends InputError {}

/** As its file is now. */
export function currentTask({ dir, store }: ViewContext, typed: string): Task {
  let id = typed;
  try {
    if (!store.has(typed)) id = findId(dir, typed);
  } catch (error) {
    throw error instanceof InputError ? new NoSuchTask(error.message) : error;
  }
  const task = store.load(id);
  if (task) return task;
  const problem = store.problem(id);
  throw problem ? new InputError(problem.message) : new NoSuchTask(`Task ${id} has been removed.`);
}

const LONGEST = 100_000;

export function taskDetail(context: ViewContext, task: Task): TaskDetail {
  const { dir, store } = context;
  const { result, error, branch, base, chain, after, revisions } = task;
  const whole = store.get(task.partOf ?? '');
  const cut = (text: string, file: string): string =>
    cutMiddle(text, LONGEST, `\n\n[… cut; see ${dir.relative(file)} …]\n\n`);
  return {
    ...rowOf(context, task),
    prompt: cut(task.prompt, dir.taskFile(task.taskId)),
    result: result && cut(result, dir.taskFile(task.taskId)),
    error,
    branch,
    base,
    chain,
    after,
    revisions,
    ownWords: summarize(context, task).ownWords(),
    notes: cut(readNotes(dir, task), dir.planFile(whole?.taskId ?? task.taskId)),
    tokens: totalTokens([task, ...store.stepsOf(task.taskId)].flatMap(({ attempts }) => attempts)),
    attempts: task.attempts.map((attempt) => ({
      ...attempt,
      by: holder(attempt),
      state: stateOf(attempt),
      ending: attempt.endedAt && ending(attempt),
      host: attempt.host,
    })),
    whole: whole && { taskId: whole.taskId, title: title(whole, 80) },
    steps: isWorkflow(task) ? graphOf(context, task) : [],
    actions: actionsFor(context, task),
  };
}

function actionsFor(context: ViewContext, task: Task): TaskAction[] {
  const open = !isFinished(task);
  const category = categorize(context, task);
  const offered: [TaskAction, boolean][] = [
    ['answer', isAsking(task)],
    // A warning is for the user to weigh, on this very page.
    ['merge', category?.group === 'ready' || (category?.reason === 'warned' && task.branch !== undefined)],
    ['retry', !refusalOf(task, 'retry')],
    ['release', open && [task, ...context.store.stepsOf(task.taskId)].some(({ hold }) => hold)],
    ['revise', !refusalOf(task, 'revise')],
    ['note', open],
    ['cancel', open],
  ];
  return offered.flatMap(([action, applies]) => (applies ? [action] : []));
}
