import { durationOf } from '../config/when.ts';
import { type DiffSize, diffSize } from '../git/diff.ts';
import type { Git } from '../git/git.ts';
import { type Behind, findRepository, onNoLastingBranch } from '../git/repository.ts';
import { loadConfiguration } from '../rules/configuration.ts';
import { attemptsOf, lastGates } from '../schedule/steps.ts';
import type { Directory } from '../state/directory.ts';
import { Refusal } from '../state/errors.ts';
import { handOffs } from '../state/messages.ts';
import {
  type Attempt,
  authors,
  commitSchema,
  currentAttempts,
  failsOnBase,
  isFinished,
  isForeground,
  isWorkflow,
  type Status,
  type Task,
  type Tokens,
  title,
  totalTokens,
} from '../state/task.ts';
import type { Problem } from '../state/task-store.ts';
import { someOf } from '../text/plain.ts';
import { DAY, iso } from '../text/time.ts';
import type { Reader } from '../workspace/context.ts';
import { isReadOnly, locate } from '../workspace/locate.ts';
import { ownChange } from '../workspace/own-change.ts';
import { obstacleOf, type Standing, standingOf, strandedWork } from '../workspace/standing.ts';
import { describeProviders, type ProviderStatus } from './providers.ts';
import { type QueueSnapshot, reconcile, takeSnapshot } from './snapshot.ts';
import { basesBehind } from './upstream.ts';

export interface TaskReport {
  taskId: string;
  title: string;
  status: Status;
  /** `ready` to merge, needs the user's `attention`, still `open`, or `done` with nothing left to do. */
  group: 'ready' | 'attention' | 'open' | 'done';
  /** Why it is in that group, where that needs saying. */
  why: string | null;
  branch: string | null;
  diff: DiffSize | null;
  verify: 'passed' | 'failed' | null;
  verdict: Attempt['verdict'] | null;
  reviewer: string | null;
  flags: string[];
  providers: string[];
  handOffs: ReturnType<typeof handOffs>;
  tokens: Tokens;
  /** Spent in attempts, and not waiting. */
  milliseconds: number;
}

export type ProviderReport = ProviderStatus & {
  attempts: number;
  milliseconds: number;
  percentShare: number;
  tokens: Tokens;
};

export interface Report {
  since: string;
  tasks: TaskReport[];
  providers: ProviderReport[];
  problems: Problem[];
  /** The tasks' bases that lack commits which have already been fetched. */
  behind: Behind[];
}

/** Without `since`: the last day, and any older branch that still waits to be merged. */
export async function report(dir: Directory, since?: string): Promise<Report> {
  const from = Date.now() - (since === undefined ? DAY : durationOf(since, '--since'));
  const { store } = await reconcile(dir);
  const view = takeSnapshot(dir, store);
  const configuration = view.configuration ?? loadConfiguration(dir);
  const git = (await findRepository(dir.project))?.git.cached();
  const merges = [...store.unsorted()].flatMap(({ merged }) => merged?.commit ?? []);
  const dropped = new Set(git && merges.length > 0 ? await onNoLastingBranch(git, merges) : []);
  const tasks: TaskReport[] = [];
  const problems = [...view.problems];
  for (const own of store.all().filter((each) => !isForeground(each) && !store.get(each.partOf ?? ''))) {
    const task = { ...own, attempts: attemptsOf(own, store.stepsOf(own.taskId)) };
    const recent = !isFinished(task) || Date.parse(task.completedAt ?? task.createdAt) >= from;
    const mayWait =
      since === undefined &&
      task.status !== 'cancelled' &&
      (task.merged?.head !== task.head || dropped.has(task.merged?.commit ?? ''));
    if (!recent && !mayWait) continue;
    try {
      const standing: Standing = git ? await standingOf(git, store, task) : { state: 'empty' };
      if (recent || standing.state === 'unmerged')
        tasks.push(await reportTask({ dir, store, configuration }, git, task, view, standing));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problems.push(problemWith(dir, task, error));
    }
  }
  const bases = tasks.flatMap(({ taskId }) => store.get(taskId) ?? []);

  const attempts = store
    .all()
    .flatMap((task) => task.attempts.filter((a) => a.provider && Date.parse(a.endedAt ?? iso(Date.now())) >= from));
  const total = timeIn(attempts);
  const providers = describeProviders(configuration).flatMap((provider) => {
    const own = attempts.filter((attempt) => attempt.provider === provider.name);
    if (provider.state === 'missing' && own.length === 0) return [];
    const milliseconds = timeIn(own);
    return [
      {
        ...provider,
        attempts: own.length,
        milliseconds,
        percentShare: total > 0 ? Math.round((100 * milliseconds) / total) : 0,
        tokens: totalTokens(own),
      },
    ];
  });
  return { since: iso(from), tasks, providers, problems, behind: await basesBehind(dir, bases) };
}

/** One task that git cannot make sense of must not hide the others. */
const problemWith = (dir: Directory, { taskId }: Task, { message }: Error): Problem => ({
  file: dir.relative(dir.taskFile(taskId)),
  message: message.includes(`task ${taskId} `) ? message : `Task ${taskId}: ${message}`,
});

const isCommitId = (base?: string): boolean => commitSchema.safeParse(base).success;

const timeIn = (attempts: readonly Attempt[]): number =>
  attempts.reduce(
    (sum, { startedAt, endedAt }) => sum + (endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt),
    0,
  );

const TEST_FILE =
  /(^|\/)([Tt]ests?|specs?|__tests__|e2e)(\/|\.\w+$)|(^|\/)test[_-][^/]*$|[._-](test|spec|cy)s?\.\w+$|[a-z](Tests?|Spec)\.\w+$/;

async function reportTask(
  reader: Reader,
  git: Git | undefined,
  task: Task,
  view: QueueSnapshot,
  standing: Standing,
): Promise<TaskReport> {
  const { kind, top } = await locate(reader, task);
  const writes = !isReadOnly(reader, task);
  const range = git && task.branch ? await ownChange(git, reader.store, task) : undefined;
  const diff = git && range ? await diffSize(git, range) : null;
  const { check, review } = lastGates(isFinished(task) ? task.attempts : currentAttempts(task));
  const complete = task.status === 'complete';
  const unchanged = diff ? diff.files === 0 : authors(task).length === 0 && task.attempts.length > 0;
  const deletedTests = diff?.deleted.filter((file) => TEST_FILE.test(file)) ?? [];
  const parts = isWorkflow(task) ? reader.store.stepsOf(task.taskId) : [task];
  const { brings = [], alsoIn = [], stale } = standing.state === 'unmerged' ? standing : {};
  const carried = brings.map(({ taskId }) => taskId);
  const stranded = isFinished(task) ? await strandedWork(reader, task, brings) : undefined;
  const flags = [
    complete && writes && !check && 'not verified',
    complete && writes && unchanged && 'no changes',
    deletedTests.length > 0 && `deleted test files: ${someOf(deletedTests, 5)}`,
    failsOnBase(task) && 'verify also fails on the base commit',
    ...new Set(
      parts
        .flatMap((part) => selfReviewer(part) ?? [])
        .map((name) => `reviewed by its own author, ${name}, since no other provider was free`),
    ),
    isFinished(task) && range && range.to !== task.head && 'has commits made after it was checked',
    carried.length > 0 && !stale && `merging it brings the work of ${someOf(carried, 5)} too`,
    alsoIn.length > 0 && `merged into ${someOf(alsoIn, 5)}, but not into ${task.base}`,
    standing.state === 'detached' && 'merged only on a detached HEAD, which no branch holds',
  ].filter((flag) => typeof flag === 'string');
  const folder = reader.dir.relative(top);
  const result =
    !writes || (task.kind === 'goal' && !task.branch)
      ? answerOf(task)
      : task.here
        ? 'its changes are in your checkout'
        : kind === 'folder'
          ? `its files are in ${folder}`
          : 'merged';
  return {
    taskId: task.taskId,
    title: title(task, 72),
    status: task.status,
    ...(stranded
      ? { group: 'attention', why: `${task.error ? `${task.error}; ` : ''}${stranded}` }
      : place(task, view, standing, writes && unchanged, result)),
    branch: task.branch ?? null,
    diff,
    verify: check ? (check.outcome === 'ok' ? 'passed' : 'failed') : null,
    verdict: task.verdict ?? review?.verdict ?? null,
    reviewer: (task.verdict ? task.attempts.at(-1) : review)?.provider ?? null,
    flags,
    providers: [...new Set(task.attempts.flatMap(({ step, provider }) => (step === 'work' && provider) || []))],
    handOffs: parts.flatMap(handOffs),
    tokens: totalTokens(task.attempts),
    milliseconds: timeIn(task.attempts),
  };
}

function selfReviewer(task: Task): string | undefined {
  const { provider, verdict } = task.attempts.findLast((attempt) => attempt.verdict || attempt.step === 'work') ?? {};
  return verdict && provider && authors(task).includes(provider) ? provider : undefined;
}

const answerOf = ({ taskId }: Task): string => `read its answer with \`agents status ${taskId}\``;

/** `result` says where the work is, for a task that leaves nothing to merge. */
function place(
  task: Task,
  view: QueueSnapshot,
  standing: Standing,
  unchanged: boolean,
  result: string,
): Pick<TaskReport, 'group' | 'why'> {
  if (!isFinished(task)) {
    const why = view.waitOf(task) ?? 'running';
    if (task.hold || task.draft || (task.status === 'running' && !isWorkflow(task))) return { group: 'open', why };
    if (!view.isMoving(task)) return { group: 'attention', why };
    if (view.daemon?.open || view.daemon?.serving.includes(task.taskId)) return { group: 'open', why };
    return { group: 'attention', why: why.includes('agents run') ? why : `${why}, and needs \`agents run\`` };
  }
  if (task.discarded) return { group: 'done', why: 'discarded' };
  if (task.verdict === 'rejected') return { group: 'attention', why: `it was rejected; ${answerOf(task)}` };
  if (standing.state === 'deleted') return { group: 'done', why: 'its branch was deleted' };
  if (standing.state === 'merged')
    return { group: 'done', why: standing.into ? `merged into ${standing.into}, but not into ${task.base}` : 'merged' };
  if (standing.state === 'detached')
    return {
      group: 'done',
      why: isCommitId(task.base) ? 'merged' : `merged on a detached HEAD, but not into ${task.base}`,
    };
  if (task.status === 'failed') return { group: 'attention', why: task.error ?? 'failed' };
  if (task.status === 'cancelled')
    return { group: 'done', why: standing.state === 'unmerged' ? 'cancelled; its branch is kept' : 'cancelled' };
  if (unchanged) return { group: 'attention', why: `it finished without changing anything; ${answerOf(task)}` };
  if (standing.state !== 'unmerged') return { group: 'done', why: result };
  const obstacle = obstacleOf(task, standing);
  return obstacle ? { group: 'attention', why: `it ${obstacle.why}; ${obstacle.next}` } : { group: 'ready', why: null };
}
