import path from 'node:path';
import { findDaemon } from '../daemon/find.ts';
import { briefingFor } from '../gates/briefing.ts';
import { accept } from '../operations/accept.ts';
import { answer } from '../operations/answer.ts';
import { ask } from '../operations/ask.ts';
import { type Assignment, assignmentOf } from '../operations/assignment.ts';
import { edit, type TaskEdits } from '../operations/edit.ts';
import { importList, type ListOptions } from '../operations/import-list.ts';
import { type IssueOptions, queueIssues } from '../operations/issues.ts';
import { undoMerge } from '../operations/merge.ts';
import { type MergeReadyOptions, mergeReady } from '../operations/merge-ready.ts';
import { note } from '../operations/note.ts';
import {
  type Origin,
  originFromEnvironment,
  originFromParents,
  originIn,
  refuseInsideTask,
} from '../operations/origin.ts';
import { prune } from '../operations/prune.ts';
import { type OpenOptions, openPullRequests, syncPullRequests } from '../operations/pull-requests.ts';
import type { ImportOptions, Queued } from '../operations/sources.ts';
import { startOne } from '../operations/start.ts';
import { identify } from '../process/identity.ts';
import { explainWait } from '../schedule/explain.ts';
import { inTurn } from '../schedule/order.ts';
import { idsOf } from '../state/batch.ts';
import { providerName } from '../state/chain.ts';
import type { Directory } from '../state/directory.ts';
import { InputError, Refusal } from '../state/errors.ts';
import { isListed } from '../state/kinds.ts';
import { holder } from '../state/messages.ts';
import { readNotes } from '../state/notes.ts';
import type { End } from '../state/requests.ts';
import { isFinished, openAttempt, type Status, type Task, title } from '../state/task.ts';
import { readTask } from '../state/task-file.ts';
import { TaskStore } from '../state/task-store.ts';
import { cutMiddle } from '../text/plain.ts';
import { findId, findTask } from '../views/find.ts';
import { report } from '../views/report.ts';
import { reconcile } from '../views/snapshot.ts';
import { selectTasks, status } from '../views/status.ts';
import { watchTasks } from '../views/watch.ts';
import { whenItStarts } from '../views/when-it-starts.ts';
import { showWarning } from '../views/words.ts';
import { diff } from '../views/work.ts';
import { readerOf } from '../workspace/context.ts';
import { locate } from '../workspace/locate.ts';

const MAX_DIFF = 100_000;

/** What a model may do with the queue, through one MCP server. Its claims last as long as this process. */
export class McpSession {
  readonly #dir: Directory;
  readonly #name: string;
  /** The task that this process runs inside. */
  readonly #inside?: Origin;
  /** Each claimed task, as it stood when it was claimed. */
  readonly #claims = new Map<string, Task>();

  constructor(dir: Directory, name: string) {
    const parsed = providerName.safeParse(name).data;
    if (!parsed) throw new InputError(`--as needs a name of letters, digits, - and _, such as claude, not '${name}'.`);
    this.#dir = dir;
    this.#name = parsed;
    this.#inside = originFromEnvironment() ?? originFromParents(new TaskStore(dir).loadAll().active());
  }

  /** With several claims, the one with the least access. */
  get #origin(): Origin | undefined {
    const origins = this.#held().map(originIn);
    return this.#inside ?? origins.find(({ access }) => access === 'read-only') ?? origins[0];
  }

  /** The claims that have not been taken back. */
  #held(): Task[] {
    const store = new TaskStore(this.#dir);
    return [...this.#claims.values()].filter(({ taskId, attempts }) => {
      const attempt = store.load(taskId)?.attempts[attempts.length - 1];
      return attempt && !attempt.outcome;
    });
  }

  #idOf(typed?: string): string {
    const held = this.#held().map(({ taskId }) => taskId);
    // With none left, one that was taken back is meant, and its holder must be told so.
    const own = this.#inside ? [this.#inside.taskId] : held.length > 0 ? held : [...this.#claims.keys()].slice(-1);
    if (typed) return findId(this.#dir, typed);
    if (own[0] && own.length === 1) return own[0];
    throw new InputError(
      `Give a taskId: you hold ${own.length === 0 ? 'no task' : own.join(' and ')}. list_tasks shows them all.`,
    );
  }

  async list(only?: Status) {
    const queue = await status(this.#dir);
    return selectTasks(queue.tasks, { only, order: queue.order }).shown.map((task) => {
      const { taskId, agent, status, branch, error } = task;
      const { phase, wait, warnings } = queue.summaryOf(task);
      const heldBy = phase.status === 'running' && phase.attempt ? holder(phase.attempt) : undefined;
      return {
        taskId,
        title: title(task, 200),
        agent,
        status,
        heldBy,
        waiting: wait && explainWait(wait),
        question: task.question,
        branch,
        error,
        warnings: warnings.length > 0 ? warnings.map((warning) => showWarning(warning, task)) : undefined,
      };
    });
  }

  /** The briefing of the attempt that is running, or else the one that the next holder would get. */
  async briefing(typed?: string) {
    const dir = this.#dir;
    const task = findTask(dir, this.#idOf(typed));
    const reader = readerOf(dir, new TaskStore(dir).loadAll());
    const briefing = openAttempt(task)?.provider
      ? (await assignmentOf(dir, task)).briefing
      : await briefingFor(reader, { task, workspace: await locate(reader, task) }, 'work');
    return {
      taskId: task.taskId,
      status: task.status,
      briefing,
      notes: readNotes(dir, task),
      result: task.result,
    };
  }

  async start(prompt: string, options: { agent: string; after?: string[]; priority?: number }) {
    const warnings: string[] = [];
    const onWarning = (warning: string) => warnings.push(warning);
    const task = await startOne(this.#dir, prompt, {
      ...options,
      origin: this.#origin,
      agentsOnly: true,
      onWarning,
    });
    return { ...this.#queued(task), warnings };
  }

  #queued(task: Task) {
    const queueIsOpen = findDaemon(this.#dir)?.open ?? false;
    return { taskId: task.taskId, status: task.status, queueIsOpen, starts: whenItStarts(this.#dir, task) };
  }

  importList(file: string, options: ListOptions) {
    return this.#import((own) => importList(this.#dir, path.resolve(this.#dir.project, file), { ...options, ...own }));
  }

  queueIssues(options: IssueOptions) {
    return this.#import((own) => queueIssues(this.#dir, { ...options, ...own }));
  }

  /** An import reads with the user's access, which a task's agent may not have. */
  async #import(queue: (options: ImportOptions) => Promise<Queued>) {
    refuseInsideTask(this.#origin, 'import work');
    const warnings: string[] = [];
    const { tasks, passedOver } = await queue({ agentsOnly: true, onWarning: (warning) => warnings.push(warning) });
    const shown = tasks.map((task) => ({ taskId: task.taskId, title: title(task, 200), after: task.after }));
    return { tasks: shown, passedOver, warnings };
  }

  async edit(typed: string, edits: TaskEdits) {
    const { task, remarks } = await edit(this.#dir, typed, edits, { origin: this.#origin, agentsOnly: true });
    return { taskId: task.taskId, status: task.status, remarks };
  }

  async openPullRequests(options: Pick<OpenOptions, 'ids' | 'ready' | 'again'>) {
    return { outcomes: await openPullRequests(this.#dir, { ...options, origin: this.#origin }) };
  }

  async syncPullRequests() {
    return { outcomes: await syncPullRequests(this.#dir, { origin: this.#origin }) };
  }

  note(typed: string | undefined, text: string): string {
    return note(this.#dir, this.#idOf(typed), text, { origin: this.#origin, author: this.#name }).taskId;
  }

  async answer(typed: string, text: string) {
    const { task } = await answer(this.#dir, typed, text, { origin: this.#origin });
    return this.#queued(task);
  }

  async report() {
    const { headline, tasks, batches, problems } = await report(this.#dir);
    return { headline, tasks, batches, problems };
  }

  async diff(typed: string, stat?: boolean) {
    const { task, diff: text } = await diff(this.#dir, typed, { stat });
    return {
      taskId: task.taskId,
      diff: cutMiddle(String(text), MAX_DIFF, '\n[… cut; see the whole with `agents diff` …]\n'),
    };
  }

  async accept(typed: string) {
    return { taskId: (await accept(this.#dir, typed, { origin: this.#origin })).task.taskId, accepted: true };
  }

  async mergeReady(options: Pick<MergeReadyOptions, 'ids' | 'except' | 'accepted'>) {
    const { taskIds, tested, leftOut, remarks } = await mergeReady(this.#dir, { ...options, origin: this.#origin });
    return { merged: taskIds, tested, leftOut, remarks };
  }

  async undoMerge() {
    const { tasks, remarks } = await undoMerge(this.#dir, { origin: this.#origin });
    return { unmerged: idsOf(tasks), remarks };
  }

  pruneMerged() {
    refuseInsideTask(this.#origin, 'prune');
    return prune(this.#dir, '0s', { merged: true });
  }

  /** Without an id, the first task in turn that can be claimed. */
  async claim(typed?: string): Promise<Assignment> {
    const dir = this.#dir;
    if (this.#inside)
      throw new Refusal(`You are already working on task ${this.#inside.taskId}, and cannot claim another.`);
    const pending = (): Task[] => {
      const store = new TaskStore(dir).loadAll();
      return inTurn({ tasks: store.active(), find: (id) => store.get(id), stepsOf: (id) => store.stepsOf(id) }).filter(
        (task) => task.status === 'pending' && !task.hold && !task.question && isListed(task),
      );
    };
    let refusal: unknown = new Refusal('No task is waiting to be claimed.');
    for (const { taskId } of typed ? [findTask(dir, typed)] : pending()) {
      try {
        await ask(dir, { type: 'claim', taskId, as: this.#name, holder: identify(process.pid) });
        const task = readTask(dir, taskId);
        this.#claims.set(taskId, task);
        return await assignmentOf(dir, task);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        refusal = error;
      }
    }
    throw refusal;
  }

  /** Ends a claim. Resolves once the work is committed; its gates then run in the background. */
  async end(
    typed: string | undefined,
    end: End,
  ): Promise<{ taskId: string; status: Status; next?: string; error?: string }> {
    const dir = this.#dir;
    const taskId = this.#idOf(typed);
    const attempt = this.#claims.get(taskId)?.attempts.length;
    if (!attempt) throw new Refusal(`You have not claimed task ${taskId}. Only its holder can finish or release it.`);
    await ask(dir, { type: 'finish', taskId, attempt, end });
    this.#claims.delete(taskId);
    for await (const store of watchTasks(dir)) {
      if (store.get(taskId)?.attempts[attempt - 1]?.endedAt || !store.has(taskId)) break;
      await reconcile(dir);
    }
    const task = readTask(dir, taskId);
    const own = task.attempts[attempt - 1];
    if (own?.outcome === 'ok' && !isFinished(task)) await ask(dir, { type: 'serve', taskIds: [taskId] });
    return { taskId, status: task.status, next: task.step, error: own?.released ? undefined : own?.reason };
  }
}
