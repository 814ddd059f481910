import { findAgent, loadConfiguration } from '../daemon/configuration.ts';
import { hasUnmergedWork, rangeOf } from '../daemon/workspace/lineage.ts';
import { type DiffSize, diffSize } from '../git/diff.ts';
import type { Git } from '../git/git.ts';
import { findRepository } from '../git/repository.ts';
import { failsOnBase } from '../schedule/steps.ts';
import { handOffs } from '../schedule/story.ts';
import type { Directory } from '../state/directory.ts';
import {
  type Attempt,
  authors,
  isFinished,
  type Status,
  type Task,
  type Tokens,
  title,
  totalTokens,
} from '../state/task.ts';
import type { Problem } from '../state/task-store.ts';
import { someOf } from '../text/plain.ts';
import { DAY, iso } from '../text/time.ts';
import { describeProviders, type ProviderStatus } from './providers.ts';
import { reconcile, type Survey, survey } from './survey.ts';
import { durationOf } from './when.ts';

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
}

/** Without `since`: the last day, and any older branch that still waits to be merged. */
export async function report(dir: Directory, since?: string): Promise<Report> {
  const from = Date.now() - (since === undefined ? DAY : durationOf(since, '--since'));
  const { store } = await reconcile(dir);
  const view = survey(dir, store);
  const configuration = view.configuration ?? loadConfiguration(dir);
  const git = (await findRepository(dir.project))?.git;
  const tasks: TaskReport[] = [];
  for (const task of store.all()) {
    const recent = !isFinished(task) || Date.parse(task.completedAt ?? task.createdAt) >= from;
    if (!recent && (since !== undefined || task.status !== 'complete' || !task.branch || task.merged)) continue;
    const entry = await reportTask(task, git, view, !findAgent(task.agent, configuration)?.read_only);
    if (recent || entry.group === 'ready') tasks.push(entry);
  }

  const attempts = store
    .all()
    .flatMap((task) => task.attempts.filter((a) => a.provider && Date.parse(a.endedAt ?? iso(Date.now())) >= from));
  const total = timeIn(attempts);
  const providers = (await describeProviders(configuration)).flatMap((provider) => {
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
  return { since: iso(from), tasks, providers, problems: view.problems };
}

const timeIn = (attempts: readonly Attempt[]): number =>
  attempts.reduce(
    (sum, { startedAt, endedAt }) => sum + (endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt),
    0,
  );

const TEST_FILE =
  /(^|\/)(tests?|specs?|__tests__|e2e)\/|(^|\/)test_[^/]*$|[._-](test|spec)s?\.\w+$|[a-z](Tests?|Spec)\.\w+$/;

async function reportTask(task: Task, git: Git | undefined, view: Survey, writes: boolean): Promise<TaskReport> {
  const range = git && task.branch ? await rangeOf(git, task) : undefined;
  const diff = git && range ? await diffSize(git, range) : null;
  // A gate speaks only for the work that came before it.
  const gates = task.attempts.slice(task.attempts.findLastIndex(({ step }) => step === 'work') + 1);
  const check = gates.findLast(
    ({ step, onBase, outcome }) =>
      step === 'verify' && !onBase && outcome && outcome !== 'cancelled' && outcome !== 'lost',
  );
  const review = gates.findLast(({ verdict }) => verdict);
  const complete = task.status === 'complete';
  const unchanged = diff ? diff.files === 0 : authors(task).length === 0 && task.attempts.length > 0;
  const deletedTests = diff?.deleted.filter((file) => TEST_FILE.test(file)) ?? [];
  const flags = [
    complete && writes && !check && 'not verified',
    complete && writes && unchanged && 'no changes',
    deletedTests.length > 0 && `deleted test files: ${someOf(deletedTests, 5)}`,
    failsOnBase(task) && 'verify also fails on the base commit',
    review?.provider &&
      authors(task).includes(review.provider) &&
      `reviewed by its own author, ${review.provider}, since no other provider was free`,
    range && range.to !== task.head && 'has commits made after it was checked',
  ].filter((flag) => typeof flag === 'string');
  const unmerged = git && !unchanged ? await hasUnmergedWork(git, task) : false;
  return {
    taskId: task.taskId,
    title: title(task, 72),
    status: task.status,
    ...place(task, view, unmerged, writes && unchanged),
    branch: task.branch ?? null,
    diff,
    verify: check ? (check.outcome === 'ok' ? 'passed' : 'failed') : null,
    verdict: review?.verdict ?? null,
    reviewer: review?.provider ?? null,
    flags,
    providers: [...new Set(task.attempts.flatMap(({ step, provider }) => (step === 'work' && provider) || []))],
    handOffs: handOffs(task),
    tokens: totalTokens(task.attempts),
    milliseconds: timeIn(task.attempts),
  };
}

function place(task: Task, view: Survey, unmerged: boolean, unchanged: boolean): Pick<TaskReport, 'group' | 'why'> {
  if (!isFinished(task)) {
    const moves = view.isMoving(task) && (view.daemon?.open || task.status === 'running');
    return { group: moves || task.hold ? 'open' : 'attention', why: view.waitOf(task) ?? 'running' };
  }
  if (task.discarded) return { group: 'done', why: 'discarded' };
  if (task.merged && !unmerged) return { group: 'done', why: 'merged' };
  if (task.status === 'failed') return { group: 'attention', why: task.error ?? 'failed' };
  if (task.status === 'cancelled') return { group: 'done', why: 'cancelled' };
  if (unmerged) return { group: 'ready', why: null };
  if (unchanged)
    return {
      group: 'attention',
      why: `it finished without changing anything; read its answer with \`agents status ${task.taskId}\``,
    };
  return { group: 'done', why: task.branch ? 'merged' : 'complete' };
}
