// The public types. The build publishes this file as it is, so it imports nothing. Whatever is here is kept for good.

/** A provider that runs in your own process. */
export interface Provider {
  /** Lower-case letters, digits, `-` and `_`. It must not be the name of another provider. */
  name: string;
  /** Best first, from code, test, review, research, docs and plan. */
  skills?: readonly string[];
  /** 0 to 10: the highest plans. */
  judgement?: number;
  /**
   * Takes the briefing and gives the answer. An error that it throws is read as a CLI's would be, by its `message`, its
   * HTTP `status` and its `resetAt` date, so a limit hands the task on.
   */
  run(prompt: string, job: Job): string | Promise<string>;
}

export interface Job {
  taskId: string;
  /** The workspace. Files written here are the task's work. */
  cwd: string;
  readOnly: boolean;
  /** The model that the chain named, if any. */
  model?: string;
  /** Aborts when the task is cancelled or times out. A later answer is refused. */
  signal: AbortSignal;
}

export interface Attempt {
  /** Later releases may add gates. */
  step: 'setup' | 'work' | 'verify' | 'review' | (string & {});
  provider?: string;
  startedAt: string;
  endedAt?: string;
  outcome?:
    | 'ok'
    | 'quota'
    | 'rate_limit'
    | 'overloaded'
    | 'network'
    | 'auth'
    | 'billing'
    | 'model'
    | 'context'
    | 'error'
    | 'timeout'
    | 'lost'
    | 'cancelled';
  reason?: string;
  resetAt?: string;
  tokens?: { input: number; cached: number; output: number };
}

export interface Task {
  taskId: string;
  status: 'pending' | 'running' | 'complete' | 'failed' | 'cancelled';
  agent: string;
  prompt: string;
  createdAt: string;
  attempts: Attempt[];
  /** The id of the goal or pipeline that it is a step of. */
  partOf?: string;
  branch?: string;
  /** The final answer. */
  result?: string;
  /** What its agent has asked. The task stays pending until it is answered. */
  question?: string;
  /** Why it failed. */
  error?: string;
  completedAt?: string;
}

export interface Warning {
  /** Such as `old-tests-fail` or `secret`. Later releases may add codes. */
  code: string;
  message: string;
  files: string[];
}

/** `message` is the line that the CLI prints. Later releases may add types. */
export type QueueEvent = { message: string } & (
  | { type: 'attempt' | 'waiting' | 'finished'; task: Task }
  | { type: 'notice' }
);

export interface OpenOptions {
  /** The state directory. The default is found from `cwd`, as the CLI finds it. */
  dir?: string;
  cwd?: string;
  /** Tasks that this queue starts go to these, in order, unless they name a chain. */
  providers?: readonly Provider[];
  onWarning?: (message: string) => void;
}

export interface StartOptions {
  /** The default is `coder-agent`. */
  agent?: string;
  chain?: readonly string[];
  after?: readonly string[];
  /** As `--at` takes it. */
  at?: string;
  here?: boolean;
  verify?: string;
  review?: boolean;
  /** A higher one goes first. The default is 0. */
  priority?: number;
}

export interface ImportOptions extends StartOptions {
  /** Nothing is queued, and the tasks' ids are only for show. */
  dryRun?: boolean;
  /** Queue even what has been queued before. */
  again?: boolean;
  /** Each task follows the one before. */
  inOrder?: boolean;
}

export interface Imported {
  tasks: Task[];
  /** `taskId` is given for one that was queued before. */
  passedOver: { title: string; why: string; taskId?: string }[];
}

/** A field that is absent stays as it is, and null removes one. */
export interface Edits {
  prompt?: string;
  agent?: string;
  title?: string | null;
  priority?: number | null;
  chain?: readonly string[] | null;
  after?: readonly string[] | null;
  at?: string | null;
  hold?: boolean | null;
  verify?: string | null;
  review?: boolean | null;
}

export interface PullRequest {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  draft: boolean;
}

export interface PullRequestOutcome {
  taskId: string;
  /** `waiting` mends itself, and `refused` needs a person. */
  did: 'opened' | 'updated' | 'unchanged' | 'merged' | 'closed' | 'revised' | 'waiting' | 'refused';
  pullRequest: PullRequest | null;
  message: string;
}

export interface RunOptions {
  parallel?: number;
  only?: readonly string[];
  /** As `--until` takes it. */
  until?: string;
  /** Go on even where setup or verify fails on the base. */
  anyway?: boolean;
}

export interface WaitOptions {
  /** Ends the wait, and not the task. */
  signal?: AbortSignal;
  onEvent?: (event: QueueEvent) => void;
}

export interface PlanOptions extends WaitOptions, Pick<StartOptions, 'chain' | 'verify' | 'review'> {
  /** Stop once it is planned, with its tasks on hold. */
  draft?: boolean;
}

export interface PipelineOptions extends WaitOptions, Pick<StartOptions, 'chain'> {
  /** The name of a file in `agents/pipelines/`. */
  pipeline?: string;
  rounds?: number;
  /** Queue an approved design as a goal. */
  build?: boolean;
}

export interface PipelineResult {
  taskId: string;
  verdict: 'approved' | 'rejected';
  reasoning: string;
  deliverable: string;
  fixes: string[];
  /** The id of the goal that `build` queued, to `wait` for. */
  goal?: string;
}

export interface TaskReport {
  taskId: string;
  title: string;
  status: Task['status'];
  group?: 'ready' | 'attention' | 'open' | 'done';
  /** Why it is in that group. */
  why: string | null;
  branch: string | null;
  /** Its agent's account. */
  summary: string | null;
  assumed: string[];
  /** The reviewer's. */
  remarks: string | null;
  question: string | null;
  warnings: Warning[];
  accepted: boolean;
  pullRequest: PullRequest | null;
}

export interface LeftOut {
  taskId: string;
  /** The tasks that it does not fit with. */
  with: string[];
  /** The cause, and what to do. */
  why: string;
}

export interface Batch {
  base: string;
  branch: string | null;
  commit: string | null;
  state: 'building' | 'passed' | 'failed' | 'stale';
  tasks: string[];
  leftOut: LeftOut[];
}

export interface Report {
  /** The verdict on the night. */
  headline: string;
  tasks: TaskReport[];
  batches: Batch[];
  /** Only where a budget is set. */
  budget?: {
    since: string;
    allowed: { attempts: number | null; tokens: number | null };
    used: { attempts: number; tokens: number };
    endedTheNight: boolean;
  };
}

export interface MergeReadyOptions {
  /** Taken too, although they are not ready. */
  ids?: readonly string[];
  /** Left out, with their children. */
  except?: readonly string[];
  /** Take only the tasks that have been accepted. */
  accepted?: boolean;
  onProgress?: (message: string) => void;
}

export interface Merged {
  tasks: Task[];
  /** The lines that the CLI prints. */
  remarks: string[];
}

export interface Landed extends Merged {
  /** Whether the tree that landed has passed verify. */
  tested: boolean;
  leftOut: LeftOut[];
}

/** Wrong input rejects with an error named `InputError`, and what cannot be done with one named `Refusal`. */
export interface Queue {
  readonly dir: string;
  start(prompt: string, options?: StartOptions): Promise<Task>;
  /** Queues the open work of a task list, or of a folder of them, each item once. */
  importList(file: string, options?: ImportOptions & { tick?: boolean }): Promise<Imported & { format: string }>;
  /** Queues these issues of the project's code host, and the open ones with this label, each once. */
  queueIssues(options: ImportOptions & { issues?: readonly number[]; label?: string }): Promise<Imported>;
  /** Changes a task that is not running. */
  edit(id: string, changes: Edits): Promise<Task>;
  /** Pushes these tasks, or the ready ones, and opens or updates their pull requests. */
  openPullRequests(options: {
    ids?: readonly string[];
    ready?: boolean;
    again?: boolean;
  }): Promise<PullRequestOutcome[]>;
  /** Acts on reviews, failed checks and merges, and pushes what has been revised. */
  syncPullRequests(): Promise<PullRequestOutcome[]>;
  /** Opens the whole queue to a daemon, which stays until `stop`. */
  run(options?: RunOptions): Promise<{ launched: Task[] }>;
  /** Runs the task if nothing else does. Resolves when it has finished, in whatever way, or is pending and needs a person. */
  wait(id: string, options?: WaitOptions): Promise<Task>;
  /** What happens to any task, from this call until the signal aborts or the loop is left. */
  events(options?: { signal?: AbortSignal }): AsyncIterable<QueueEvent>;
  /** Has a goal planned and carried out, and waits for it as `wait` does. */
  plan(goal: string, options?: PlanOptions): Promise<Task>;
  /** Rejects if the pipeline reaches no verdict. */
  pipeline(request: string, options?: PipelineOptions): Promise<PipelineResult>;
  task(id: string): Promise<Task>;
  /** What the gates have found in its work. */
  warnings(id: string): Promise<Warning[]>;
  /** Oldest first. */
  tasks(): Promise<Task[]>;
  cancel(id: string): Promise<Task>;
  /** Answers a task's `question`. It then goes on, under `run` or `wait`. */
  answer(id: string, text: string): Promise<Task>;
  /** What is ready, and what needs a person. `since` is as `--since` takes it. */
  report(options?: { since?: string }): Promise<Report>;
  /** The task's own change, as a patch. */
  diff(id: string): Promise<string>;
  /** Clears a task's need for attention, until its branch changes. */
  accept(id: string): Promise<Task>;
  /** Lands these tasks on the current branch, all or none, and tests nothing. */
  merge(ids: readonly string[]): Promise<Merged>;
  /** Lands the current branch's ready tasks, once they have passed verify together. */
  mergeReady(options?: MergeReadyOptions): Promise<Landed>;
  /** Takes back the last merge, unless the branch has moved or been pushed. */
  undoMerge(): Promise<Merged>;
  /** Removes the tasks whose branch is merged. */
  pruneMerged(): Promise<{ removed: string[]; remarks: string[] }>;
  /** Ends the hold on a drafted goal's tasks. */
  release(id: string): Promise<Task>;
  /** Ends the daemon. With `all`, running tasks are cancelled too. */
  stop(options?: { all?: boolean }): Promise<void>;
  /** Withdraws your providers. Their unfinished attempts are taken back. */
  close(): Promise<void>;
}

/** Opens a project's queue. */
export type Open = (options?: OpenOptions) => Promise<Queue>;
