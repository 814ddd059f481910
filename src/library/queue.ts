// What `open` gives access to, and what the CLI calls. Each operation is loaded when it is first used, so that commands start quickly.

import type { FollowEvent } from '../operations/event-tracker.ts';
import type { FollowOptions } from '../operations/follow.ts';
import type { PipelineOptions, PipelineResult } from '../operations/pipeline.ts';
import type { Run, RunFlags } from '../operations/run.ts';
import type { StartOptions } from '../operations/start.ts';
import type { Stopped } from '../operations/tasks.ts';
import type { Directory } from '../state/directory.ts';
import { InputError } from '../state/errors.ts';
import { DEFAULT_AGENT, PLANNER, type Task } from '../state/task.ts';
import type { ProviderHost } from './provider-host.ts';

export type GoalOptions = Pick<StartOptions, 'chain' | 'at' | 'verify' | 'review'> & { draft?: boolean };

export class Queue {
  readonly #dir: Directory;
  readonly #providerHost?: ProviderHost;
  readonly #warn: (message: string) => void;
  /** As they were when they were queued, so that a wait tells all that has happened since. */
  readonly #started = new Map<string, Task>();

  constructor(
    dir: Directory,
    { providerHost, onWarning = () => {} }: { providerHost?: ProviderHost; onWarning?: (message: string) => void } = {},
  ) {
    this.#dir = dir;
    this.#providerHost = providerHost;
    this.#warn = onWarning;
  }

  get dir(): string {
    return this.#dir.root;
  }

  async start(prompt: string, options: Partial<StartOptions> = {}): Promise<Task> {
    const [task] = await this.startAll([prompt], options);
    return task as Task;
  }

  startGoal(
    goal: string,
    { draft, chain, at, verify, review, wait }: GoalOptions & { wait?: boolean } = {},
  ): Promise<Task> {
    if (draft && at) throw new InputError('--draft plans now, so it cannot go with --at.');
    return this.start(goal, { chain, at, verify, review, wait, fields: { kind: 'goal', draft } });
  }

  async plan(goal: string, options: GoalOptions & FollowOptions = {}): Promise<Task> {
    return this.wait((await this.startGoal(goal, { ...options, wait: true })).taskId, options);
  }

  async pipeline(
    request: string,
    options: PipelineOptions & Pick<StartOptions, 'chain'> & FollowOptions = {},
  ): Promise<PipelineResult> {
    const { pipelineFields, pipelineResult } = await import('../operations/pipeline.ts');
    const { taskId } = await this.start(request, {
      agent: PLANNER,
      chain: options.chain,
      wait: true,
      fields: pipelineFields(this.#dir, options),
    });
    return pipelineResult(this.#dir, await this.wait(taskId, options));
  }

  /** All or none. */
  async startAll(prompts: readonly string[], options: Partial<StartOptions> = {}): Promise<Task[]> {
    const { start } = await import('../operations/start.ts');
    const { tasks, warnings } = await start(this.#dir, prompts, {
      ...options,
      agent: options.agent ?? DEFAULT_AGENT,
      providerHost: this.#providerHost,
    });
    for (const warning of warnings) this.#warn(warning);
    for (const task of tasks) this.#started.set(task.taskId, task);
    return tasks;
  }

  async run(options: RunFlags = {}): Promise<Run> {
    const result = await (await import('../operations/run.ts')).run(this.#dir, options);
    for (const warning of result.warnings) this.#warn(warning);
    return result;
  }

  async wait(id: string, options?: FollowOptions): Promise<Task> {
    const [task] = await this.waitAll([id], options);
    return task as Task;
  }

  async waitAll(ids: readonly string[], options?: FollowOptions): Promise<Task[]> {
    const [{ follow }, { findTask }] = await Promise.all([
      import('../operations/follow.ts'),
      import('../views/find.ts'),
    ]);
    const tasks = ids.map((id) => this.#started.get(id) ?? findTask(this.#dir, id));
    const since = Math.min(
      Date.now(),
      ...tasks.flatMap(({ taskId, createdAt }) => (this.#started.delete(taskId) ? Date.parse(createdAt) : [])),
    );
    return follow(this.#dir, tasks, { onEvent: options?.onEvent, signal: options?.signal, since });
  }

  events({ signal }: { signal?: AbortSignal } = {}): AsyncIterable<FollowEvent> {
    const since = Date.now();
    const dir = this.#dir;
    return (async function* () {
      yield* (await import('../operations/follow.ts')).events(dir, since, signal);
    })();
  }

  async task(id: string): Promise<Task> {
    return (await (await import('../views/status.ts')).taskStatus(this.#dir, id)).task;
  }

  async tasks(): Promise<Task[]> {
    return (await (await import('../views/status.ts')).status(this.#dir)).tasks;
  }

  async cancel(id: string): Promise<Task> {
    const { task, remarks } = await (await import('../operations/tasks.ts')).cancel(this.#dir, id);
    for (const remark of remarks) this.#warn(remark);
    return task;
  }

  async release(id: string): Promise<Task> {
    return (await (await import('../operations/tasks.ts')).release(this.#dir, id)).task;
  }

  async stop(options?: { all?: boolean }): Promise<Stopped> {
    return (await import('../operations/tasks.ts')).stop(this.#dir, options);
  }

  async close(): Promise<void> {
    await this.#providerHost?.close();
  }
}
