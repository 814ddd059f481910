import { unresolved } from '../git/combine.ts';
import { rulesFor } from '../rules/rules.ts';
import { inputFor } from '../schedule/availability.ts';
import { ended, failed, withAttempt } from '../schedule/transitions.ts';
import { readVerdict } from '../schedule/verdict.ts';
import { statOf } from '../state/files.ts';
import type { Done } from '../state/sentinel.ts';
import { type Attempt, isFinished, type Task } from '../state/task.ts';
import { count } from '../text/amounts.ts';
import { cutMiddle, oneLine, someOf } from '../text/plain.ts';
import { iso } from '../text/time.ts';
import { readPlan } from '../workflows/plan.ts';
import { shownAs } from '../workspace/folders.ts';
import { holdCommits } from '../workspace/holds.ts';
import { locate } from '../workspace/locate.ts';
import { revoke } from '../workspace/revoke.ts';
import { removeIfSaved, type Saved, saveWork, stashesOf } from '../workspace/save.ts';
import type { Context } from './context.ts';
import type { LogMonitor } from './log-monitor.ts';
import { naturalOutcome, recordUsage, tokensUsed } from './outcome.ts';
import { resultOf, takeIn } from './remote.ts';

const NO_VERDICT = 'its answer did not end with a verdict';

/**
 * Closes an attempt whose processes are all gone, and returns the change to make to its task. The rest, the notes and
 * the checkpoint are saved first and can be saved again, so a crash at any point here loses nothing.
 */
export async function settle(
  context: Context,
  task: Task,
  open: Attempt,
  monitor: LogMonitor,
  done: Done | undefined,
): Promise<(task: Task) => Task> {
  await monitor.readToEnd();
  const { transcript, dialect } = monitor;
  const endedAt = Math.max(Date.parse(open.startedAt), Math.min(Date.now(), Math.round(done?.time ?? Infinity)));
  const attempt: Attempt = {
    ...open,
    endedAt: iso(endedAt),
    exitCode: done?.exitCode,
    startedIn: undefined,
    ...(!open.outcome &&
      naturalOutcome(context, open, transcript, dialect, done?.exitCode, lastPrinted(context, task) ?? endedAt)),
    sessionId: transcript.sessionId ?? open.sessionId,
    tokens: tokensUsed(task, transcript),
  };
  const result = open.host && !open.outcome && done?.attempt ? resultOf(context, task) : undefined;
  if (result?.attempt) {
    const setupFailed = result.attempt.step === 'setup' && !open.onBase;
    Object.assign(
      attempt,
      { reason: undefined, resetAt: undefined, cappedModel: undefined },
      result.attempt,
      setupFailed ? { provider: undefined, model: undefined } : { step: open.step },
    );
  }
  const answer = result?.answer ?? transcript.answer;
  await recordUsage(context, attempt, transcript, endedAt);

  const workspace = await locate(context, task);
  const revoked = open.external && !done?.attempt ? await revoke(context, workspace, task) : undefined;
  const {
    head = task.head,
    changed,
    unmerged = [],
    newStart,
  }: Saved = open.host
    ? await takeIn(context, workspace, task, attempt, result)
    : revoked
      ? {}
      : await saveWork(context, workspace, task, attempt);
  if (revoked?.generation)
    attempt.reason = `${attempt.reason ? `${attempt.reason}; ` : ''}anything not handed in is left in ${shownAs(context.dir, workspace.top)}`;
  const suspects = [...new Set([...(task.conflicts ?? []), ...unmerged])];
  const fields: Partial<Task> = { ...revoked, head, conflicts: suspects.length > 0 ? suspects : undefined };
  if (newStart) Object.assign(fields, { startCommit: newStart, baseCommit: newStart });
  if (workspace.repository && head !== task.head)
    await holdCommits(context, workspace.repository, { ...task, ...fields });
  const reject = (reason: string): void => void Object.assign(attempt, { outcome: 'error', reason });
  attempt.changed = changed;
  if (attempt.provider && !result) attempt.said = cutMiddle(transcript.lastMessages.join('\n\n'), 4000) || undefined;

  if (attempt.step === 'work' && attempt.outcome === 'ok') {
    const git = task.branch ? workspace.repository?.git : undefined;
    const conflicts = git && head ? await unresolved(git, head, suspects) : [];
    const plan = task.role === 'plan' ? readPlan(answer) : undefined;
    if (typeof plan === 'object') fields.summary = `plan: ${count(plan.length, 'task')}`;
    if (typeof plan === 'string') Object.assign(attempt, { outcome: 'error', reason: plan, invalidPlan: true });
    else if (task.role === 'verdict' && !readVerdict(answer)) reject(NO_VERDICT);
    else if (changed === false && transcript.refused.size > 0)
      reject(`it changed nothing, and was refused ${someOf([...transcript.refused])}`);
    else if (conflicts.length > 0) reject(`it left conflict markers in ${someOf(conflicts)}`);
    // Only the branch leaves a worker, so nobody would ever see this stash.
    else if (task.kind === 'remote' && (await stashesOf(workspace.worktree, task)).length > 0)
      reject("it left work in git's stash, which stays on the worker");
    else Object.assign(fields, { result: answer, conflicts: undefined });
  }
  if (attempt.step === 'review' && attempt.outcome === 'ok') {
    attempt.verdict = readVerdict(answer);
    attempt.said = cutMiddle(answer, 16_000);
    if (!attempt.verdict) reject(NO_VERDICT);
    if (attempt.verdict === 'rejected') attempt.reason = oneLine(answer, 300);
  }

  const change = (current: Task): Task =>
    moveOn(context, forgetOldWords(withAttempt({ ...current, ...fields }, attempt)));
  if (!workspace.repository || !isFinished(change(task))) return change;
  const kept = await removeIfSaved(context, { ...task, ...fields });
  if (kept.length > 0) context.log(`its worktree is kept, for ${someOf(kept)}`, task.taskId);
  return change;
}

function moveOn(context: Context, task: Task): Task {
  const now = Date.now();
  const rules = rulesFor(task, context.configuration, context.store);
  if (typeof rules === 'string') return failed(task, rules, now);
  const { providers, only, cluster } = inputFor(task, context.schedulerInput());
  const machines = [providers, ...(cluster?.hosts ?? []).map((host) => host.providers)];
  const chain = (task.attempts.at(-1)?.step === 'review' && rules.reviewChain) || rules.chain;
  const usable = chain.filter(
    ({ provider }) =>
      machines.some((offered) => offered.has(provider) && !offered.get(provider)?.missing) &&
      (!only || only.includes(provider)),
  );
  return ended(task, rules, usable.length, now);
}

/** "Try again in 3 hours" counts from when it was printed, which may be long before a daemon reads it. */
function lastPrinted({ dir }: Context, task: Task): number | undefined {
  const stats = (['log', 'err'] as const).flatMap(
    (kind) => statOf(dir.attemptFile(task.taskId, task.attempts.length, kind)) ?? [],
  );
  return stats.length > 0 ? Math.round(Math.max(...stats.map(({ mtimeMs }) => mtimeMs))) : undefined;
}

/** Keeps a task's file small through a night of hand-offs. */
function forgetOldWords(task: Task): Task {
  const recent = task.attempts.filter(({ said }) => said).slice(-4);
  return {
    ...task,
    attempts: task.attempts.map((attempt) => (recent.includes(attempt) ? attempt : { ...attempt, said: undefined })),
  };
}
