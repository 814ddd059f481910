import { explainWaitOf } from '../schedule/explain.ts';
import type { WaitReason } from '../schedule/wait-reason.ts';
import { isWorkflow } from '../state/kinds.ts';
import { beginning, conclusion, ending } from '../state/messages.ts';
import { currentAttempts, inStepOrder, isFinished, type Task } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { iso } from '../text/time.ts';
import type { QueueSnapshot } from '../views/snapshot.ts';

export type FollowEvent = { message: string } & (
  | { type: 'attempt' | 'waiting' | 'finished'; task: Task }
  | { type: 'notice' }
);

/** The public event, and the reason behind a `waiting` one. */
type TrackedEvent = FollowEvent & { wait?: WaitReason };

interface Told {
  task: Task;
  attempts: number;
  concluded: boolean;
  wait?: string;
}

/** Turns the changes in tasks' files into events. */
export class EventTracker {
  readonly #told = new Map<string, Told>();
  #problems?: Set<string>;

  /** The tasks that it follows, as it last saw them. */
  get tasks(): Task[] {
    return [...this.#told.values()].map(({ task }) => task);
  }

  /** What happens to the task from this state on will be told. */
  add(task: Task): void {
    if (!this.#told.has(task.taskId))
      this.#told.set(task.taskId, { task, attempts: task.attempts.length, concluded: false });
  }

  /** Adds the wanted tasks that have been unfinished at any moment since a time, to be told from then. */
  addActive(store: TaskStore, since: number, wanted: (task: Task) => boolean): void {
    const from = iso(since);
    const isActive = (task: Task): boolean => (isFinished(task) ? (task.completedAt ?? '') >= from : !task.hold);
    const found = [...store.unsorted()].filter(
      (task) => isActive(task) && !this.#told.has(task.taskId) && wanted(task),
    );
    for (const task of found.sort(inStepOrder))
      this.add({ ...task, attempts: task.attempts.filter(({ startedAt }) => startedAt < from) });
  }

  /** With `stuck`, nothing is about to change, so even a wait that needs a person is worth telling. */
  *tell(store: TaskStore, view: QueueSnapshot, stuck: boolean): Generator<TrackedEvent> {
    // One task ends before the next begins, and a goal after its steps.
    const rank = (id: string, task = store.get(id)): number =>
      !task || isWorkflow(task) ? 2 : Number(!isFinished(task));
    const ended = (id: string): string => store.get(id)?.completedAt ?? '';
    const inOrder = [...this.#told]
      .filter(([id, told]) => !told.concluded || told.task !== store.get(id))
      .sort(([a], [b]) => rank(a) - rank(b) || ended(a).localeCompare(ended(b)));
    for (const [id, told] of inOrder) {
      const task = store.get(id);
      if (task) yield* tellOne(told, task, view, stuck);
    }
    const known = this.#problems;
    this.#problems = new Set(view.problems.map(({ message }) => message));
    for (const message of this.#problems) if (known && !known.has(message)) yield { type: 'notice', message };
  }
}

function* tellOne(told: Told, task: Task, view: QueueSnapshot, stuck: boolean): Generator<TrackedEvent> {
  told.task = task;
  for (let index = told.attempts; index < task.attempts.length; index++) {
    const warning = task.attempts[index]?.warning;
    if (warning) yield { type: 'notice', message: warning };
    yield { type: 'attempt', task, message: beginning(task, index) };
  }
  told.attempts = task.attempts.length;
  if (isFinished(task) && !told.concluded) yield { type: 'finished', task, message: conclusion(task) };
  told.concluded = isFinished(task);

  const wait = (view.isMoving(task) ? !view.isQueued(task) : stuck && !(task.partOf && view.isQueued(task)))
    ? view.waitOf(task)
    : undefined;
  const words = wait && explainWaitOf(task, wait);
  if (words && words !== told.wait) {
    const last = currentAttempts(task).at(-1);
    yield { type: 'waiting', task, wait, message: `${last ? `${ending(last)}; ` : ''}${words}` };
  }
  told.wait = words ?? (task.status === 'pending' ? told.wait : undefined);
}
