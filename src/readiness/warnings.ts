// What the reader of finished work should know, whatever its group.

import { accountIn } from '../briefing/account.ts';
import { lastOf } from '../gates/gate.ts';
import { changedTests, proofOf, sidesOf } from '../gates/proof.ts';
import { isProofApproved, selfReviewer } from '../gates/review.ts';
import { failureOnBase } from '../gates/trials.ts';
import type { Attempt } from '../state/attempt.ts';
import { flakyTrials } from '../state/attempt.ts';
import type { Inspection } from '../state/findings.ts';
import { isWork } from '../state/steps.ts';
import type { Task } from '../state/task.ts';
import { attemptsOf, authors, isFinished } from '../state/task.ts';
import type { WorkState } from './examine.ts';

export type WarningCode =
  | ('not-verified' | 'no-changes' | 'deleted-tests' | 'base-fails' | 'self-reviewed' | 'later-commits')
  | ('brings-parents' | 'merged-elsewhere' | 'merged-detached')
  | (
      | 'old-tests-fail'
      | 'gate-changed'
      | 'tests-unproven'
      | 'partial'
      | 'flaky'
      | 'unsandboxed'
      | 'service-stopped'
      | 'left-running'
    )
  | ('secret' | 'large-file' | 'link-outside' | 'checkout-changed' | 'dependencies');

export interface Warning {
  code: WarningCode;
  files?: string[];
  /** Whatever else it names: providers, tasks, branches, packages or the parts that were left. */
  names?: string[];
  /** For a code that has more than one. */
  cause?: 'base-failed' | 'overlap' | 'missing' | 'unfit';
  /** It keeps the task from being ready. */
  needsAttention?: boolean;
}

type Found = Warning | false | undefined;

const TEST_FILE =
  /(^|\/)([Tt]ests?|specs?|__tests__|e2e)(\/|\.\w+$)|(^|\/)test[_-][^/]*$|[._-](test|spec|cy)s?\.\w+$|[a-z](Tests?|Spec)\.\w+$/;

const unique = <T>(items: readonly T[]): T[] => [...new Set(items)];

const isWarning = (found: Found): found is Warning => typeof found === 'object';

const ifAny = (warning: Warning): Found => Boolean((warning.files ?? warning.names)?.length) && warning;

export const isUnchanged = (attempts: readonly Attempt[], { writes, diff }: WorkState): boolean =>
  writes && (diff ? diff.files === 0 : attempts.length > 0 && authors({ attempts }).length === 0);

/** Without `work`, only those that the task's own file shows. */
export function warningsOf(task: Task, steps: readonly Task[], work?: WorkState): Warning[] {
  const found = work ? ofBranch(task, steps, work).filter(isWarning) : [];
  return [...found, ...warningsOfWork(task, steps, work?.inspection)];
}

function ofBranch(task: Task, steps: readonly Task[], work: WorkState): Found[] {
  const { standing, writes, diff, tip, baseHasPassed } = work;
  const attempts = attemptsOf(task, steps);
  const complete = task.status === 'complete';
  const { brings = [], alsoIn = [], stale } = standing.state === 'unmerged' ? standing : {};
  const selfReviewers = unique([task, ...steps].flatMap((part) => selfReviewer(part) ?? []));
  return [
    complete && writes && !lastOf('verify', attempts) && { code: 'not-verified' },
    complete && isUnchanged(attempts, work) && { code: 'no-changes' },
    ifAny({ code: 'deleted-tests', files: diff?.deleted.filter((file) => TEST_FILE.test(file)) }),
    !baseHasPassed && failureOnBase(task, attempts) && { code: 'base-fails' },
    ...selfReviewers.map((name): Warning => ({ code: 'self-reviewed', names: [name] })),
    isFinished(task) && tip !== undefined && tip !== task.head && { code: 'later-commits' },
    !stale && ifAny({ code: 'brings-parents', names: brings.map(({ taskId }) => taskId) }),
    ifAny({ code: 'merged-elsewhere', names: alsoIn }),
    standing.state === 'detached' && { code: 'merged-detached' },
  ];
}

/** Only these can need attention. */
export function warningsOfWork(task: Task, steps: readonly Task[], inspection?: Inspection): Warning[] {
  if (task.discarded) return [];
  const parts = [task, ...steps.filter(({ discarded }) => !discarded)];
  const writers = parts.filter(({ attempts }) => attempts.some((each) => isWork(each) && each.access !== 'read-only'));
  const { secrets, large, links, packages, manifests } =
    inspection ?? (task.inspection?.head === task.head ? task.inspection : undefined) ?? {};
  const strayed = unique(
    parts.flatMap(({ attempts }) => attempts.flatMap(({ wroteInCheckout = [] }) => wroteInCheckout)),
  );
  const found: Found[] = [
    // A goal's last verify stands for the whole branch. One that a revision has overtaken does not.
    ...parts
      .filter((part) => part.role !== 'verify' || part.head === task.head || authors(part).length > 0)
      .flatMap(ofProof),
    ifAny({ code: 'partial', names: writers.flatMap((part) => accountIn(part).left), needsAttention: true }),
    ifAny({ code: 'secret', files: secrets, needsAttention: true }),
    ifAny({ code: 'large-file', files: large, needsAttention: true }),
    ifAny({ code: 'link-outside', files: links, needsAttention: true }),
    ifAny({ code: 'checkout-changed', files: strayed, needsAttention: true }),
    packages && { code: 'dependencies', names: packages, files: manifests },
    ...ofTrials(parts),
  ];
  return [...new Map(found.filter(isWarning).map((warning) => [JSON.stringify(warning), warning])).values()];
}

function ofProof(task: Task): Found[] {
  const { tests: files = [], gate, code } = sidesOf(task) ?? {};
  const { newTests, oldTests, oldGateFails, baseFails } = proofOf(task) ?? {};
  const needsAttention = changedTests(task).length > 0 && !isProofApproved(task);
  // A harmless edit to the code must not be enough to hide a change to the gate.
  const altersGate = gate && (!code || oldGateFails || (newTests === 'unproven' && oldTests === 'pass'));
  return [
    oldTests === 'fail' && { code: 'old-tests-fail', files: changedTests(task), needsAttention },
    !code && baseFails
      ? { code: 'gate-changed', cause: 'base-failed', files, needsAttention }
      : altersGate && { code: 'gate-changed', files: gate, needsAttention },
    newTests === 'unproven' && { code: 'tests-unproven', files },
  ];
}

function ofTrials(parts: readonly Task[]): Found[] {
  const all = parts.flatMap(({ attempts }) => attempts);
  const own = all.filter(({ onBase, trusted }) => !onBase && !trusted);
  const flaky = flakyTrials(all);
  const cause = (['unfit', 'missing'] as const).find((use) => own.some(({ sandbox }) => sandbox === use));
  const latest = parts.flatMap(
    ({ attempts }) => lastOf('verify', attempts) ?? attempts.findLast(({ step }) => step === 'setup') ?? [],
  );
  return [
    flaky.length > 0 && { code: 'flaky', cause: flaky.every(({ trial }) => trial?.overlapped) ? 'overlap' : undefined },
    cause && { code: 'unsandboxed', cause },
    ifAny({ code: 'service-stopped', names: unique(latest.flatMap(({ stopped = [] }) => stopped)) }),
    ifAny({ code: 'left-running', names: unique(latest.flatMap(({ leftRunning = [] }) => leftRunning)) }),
  ];
}
