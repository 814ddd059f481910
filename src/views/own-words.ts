// What a task's agents and its reviewer said of it, and what its proof showed.

import { accountIn } from '../briefing/account.ts';
import { withoutVerdict } from '../briefing/verdict.ts';
import { explainProof, proofOf } from '../gates/proof.ts';
import type { Attempt } from '../state/attempt.ts';
import type { Proof } from '../state/findings.ts';
import { isPlanned } from '../state/kinds.ts';
import type { Task } from '../state/task.ts';
import { isAsking } from '../state/task.ts';

export interface OwnWords {
  account?: string;
  assumed: string[];
  remarks?: string;
  question?: string;
  proof: Pick<Proof, 'newTests' | 'oldTests'> & { note?: string };
}

/** A goal has those of its tasks. `review` is the one that stands. */
export function ownWordsOf(task: Task, steps: readonly Task[], review?: Attempt): OwnWords {
  const parts = [task, ...steps.filter(({ discarded }) => !discarded)];
  const { summaries, assumed } = accountIn(task);
  const proofs = parts.flatMap((part) => proofOf(part) ?? []);
  return {
    account: summaries.join('\n\nThen: ') || undefined,
    assumed: [...new Set([...assumed, ...parts.filter(isPlanned).flatMap((part) => accountIn(part).assumed)])],
    remarks: (review?.said && withoutVerdict(review.said, { keepAside: true }).trim()) || undefined,
    question: parts.find(isAsking)?.question,
    proof: {
      newTests: (['unproven', 'proven'] as const).find((value) => proofs.some(({ newTests }) => newTests === value)),
      oldTests: (['fail', 'pass'] as const).find((value) => proofs.some(({ oldTests }) => oldTests === value)),
      note: explainProof(task),
    },
  };
}
