// What the reader of finished work should know, whatever its group.

import { lastOf } from '../gates/gate.ts';
import { selfReviewer } from '../gates/review.ts';
import { failsOnBase } from '../gates/verify.ts';
import type { Attempt } from '../state/attempt.ts';
import type { Task } from '../state/task.ts';
import { attemptsOf, authors, isFinished } from '../state/task.ts';
import type { WorkState } from './examine.ts';

export type Warning =
  | { code: 'not-verified' | 'no-changes' | 'base-fails' | 'later-commits' | 'merged-detached' }
  | { code: 'deleted-tests' | 'self-reviewed' | 'brings-parents' | 'merged-elsewhere'; names: string[] };

const TEST_FILE =
  /(^|\/)([Tt]ests?|specs?|__tests__|e2e)(\/|\.\w+$)|(^|\/)test[_-][^/]*$|[._-](test|spec|cy)s?\.\w+$|[a-z](Tests?|Spec)\.\w+$/;

export const isUnchanged = (attempts: readonly Attempt[], { writes, diff }: WorkState): boolean =>
  writes && (diff ? diff.files === 0 : attempts.length > 0 && authors({ attempts }).length === 0);

export function warningsOf(task: Task, steps: readonly Task[], work: WorkState): Warning[] {
  const { standing, writes, diff, tip } = work;
  const attempts = attemptsOf(task, steps);
  const complete = task.status === 'complete';
  const { brings = [], alsoIn = [], stale } = standing.state === 'unmerged' ? standing : {};
  const selfReviewers = new Set([task, ...steps].flatMap((part) => selfReviewer(part) ?? []));
  const found: (Warning | false)[] = [
    complete && writes && !lastOf('verify', attempts) && { code: 'not-verified' },
    complete && isUnchanged(attempts, work) && { code: 'no-changes' },
    { code: 'deleted-tests', names: diff?.deleted.filter((file) => TEST_FILE.test(file)) ?? [] },
    failsOnBase(attempts) && { code: 'base-fails' },
    ...[...selfReviewers].map((name): Warning => ({ code: 'self-reviewed', names: [name] })),
    isFinished(task) && tip !== undefined && tip !== task.head && { code: 'later-commits' },
    !stale && { code: 'brings-parents', names: brings.map(({ taskId }) => taskId) },
    { code: 'merged-elsewhere', names: alsoIn },
    standing.state === 'detached' && { code: 'merged-detached' },
  ];
  return found.flatMap((warning) => (warning && (!('names' in warning) || warning.names.length > 0) ? warning : []));
}
