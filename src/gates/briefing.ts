import type { Paragraph, Subject } from '../briefing/briefing.ts';
import { writeBriefing } from '../briefing/briefing.ts';
import type { Step } from '../state/steps.ts';
import { isWork } from '../state/steps.ts';
import type { Task } from '../state/task.ts';
import type { Reader } from '../workspace/context.ts';
import { endOfOutput, isConclusive } from './gate.ts';
import { GATES, gateOf } from './table.ts';

/** A step's briefing, with what the gates have to say in it. */
export async function briefingFor(reader: Reader, subject: Subject, step: Step): Promise<string> {
  const { task, workspace, holder } = subject;
  const { review } = gateOf({ step }) ?? {};
  return writeBriefing(reader, subject, {
    expectations: holder ? Object.values(GATES).map((gate) => gate.expectation?.(holder.rules)) : [],
    objection: objection(reader, task),
    review: review && { agent: review.agent, instructions: await review.instructions(reader, task, workspace) },
  });
}

/** What the last gate objected to, unless work has been finished since. */
function objection({ dir }: Reader, task: Task): Paragraph[] {
  const index = task.attempts.findLastIndex((each) => (isWork(each) ? each.outcome === 'ok' : isConclusive(each)));
  const attempt = task.attempts[index];
  if (!attempt || (attempt.outcome === 'ok' && attempt.verdict !== 'rejected')) return [];
  return gateOf(attempt)?.objection?.(task, attempt, endOfOutput(dir, task, index)) ?? [];
}
