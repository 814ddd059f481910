// The words for a summary's reason and warnings.

import { HOW_TO_GET_A_SANDBOX } from '../process/sandbox.ts';
import type { Warning, WarningCode } from '../readiness/warnings.ts';
import { explainWait } from '../schedule/explain.ts';
import { endsWithRun } from '../schedule/wait-reason.ts';
import { idsOf, type LeftOut } from '../state/batch.ts';
import { commitSchema } from '../state/fields.ts';
import { explainStopped } from '../state/messages.ts';
import type { Task } from '../state/task.ts';
import { oneLine, someOf } from '../text/plain.ts';
import { explainStale } from '../workspace/parents-work.ts';
import type { TaskSummary } from './summary.ts';

/** Why a task is in its group. Nothing for one that is ready. `nameOf` gives the name of a task that it waits for. */
export function explainCategory(
  { task, category, wait }: TaskSummary,
  nameOf?: (id: string) => string,
): string | undefined {
  const id = task.taskId;
  const within = task.onCodeHost?.within;
  const waits = wait && explainWait(wait, nameOf);
  const answer = `read its answer with \`agents status ${id}\``;
  switch (category?.reason) {
    case undefined:
    case 'ready':
      return undefined;
    case 'under-way':
    case 'stuck':
      return waits;
    case 'needs-run':
      return !wait || endsWithRun(wait) ? waits : `${waits}, and needs \`agents run\``;
    case 'in-review':
      if (within) return `it was merged into the pull request of ${within.branch}, which is in review`;
      return category.isPushed
        ? `it is in review: ${task.onCodeHost?.url}`
        : `its latest work is not yet in ${task.onCodeHost?.url}; push it with \`agents pr ${id}\``;
    case 'closed':
      if (within)
        return `it was merged only into the pull request of ${within.branch}, which was closed; reopen that and \`agents pr --sync\`, or discard it`;
      return `its pull request was closed without a merge: ${task.onCodeHost?.url}; discard it, or reopen that and \`agents pr --sync\``;
    case 'host-trouble':
    case 'unanswered':
      return category.why;
    case 'rejected':
      return `it was rejected; ${answer}`;
    case 'unchanged':
      return `it finished without changing anything; ${answer}`;
    case 'failed':
      return category.error;
    case 'warned': {
      const codes = category.codes.join(', ');
      if (category.parent) return `merging it brings ${category.parent}, which needs you first (${codes})`;
      return `it needs a look (${codes}); ${task.branch ? `read \`agents diff ${id}\`, then merge, revise or discard it` : answer}`;
    }
    case 'left-out':
      return explainLeftOut(category.leftOut, task, category.othersHaveLanded);
    case 'stranded':
      return `${task.error ? `${task.error}; ` : ''}${category.what}`;
    case 'stale': {
      const { why, next } = explainStale(category.stale, id);
      return `it ${why}; ${next}`;
    }
    case 'conflicts':
      return `it conflicts with ${task.base} in ${someOf(category.files, 5)}; have that resolved with \`agents revise ${id}\``;
    case 'undecided':
      return `it keeps only one side of a conflict in ${someOf(category.files, 5)}, which had no markers and which its agent did not touch; if that side is right, \`agents merge ${id}\`, or else say which is with \`agents revise\``;
    case 'discarded':
    case 'cancelled':
      return category.reason;
    case 'kept':
      return 'cancelled; its branch is kept';
    case 'deleted':
      return 'its branch was deleted';
    case 'merged':
      return category.into ? `merged into ${category.into}, but not into ${task.base}` : 'merged';
    case 'detached':
      return commitSchema.safeParse(task.base).success
        ? 'merged'
        : `merged on a detached HEAD, but not into ${task.base}`;
    case 'answered':
      return answer;
    case 'here':
      return 'its changes are in your checkout';
    case 'in-folder':
      return `its files are in ${category.folder}`;
  }
}

/** Why a batch does not hold `task`, and what to do. `leftOut` may be that of a parent. */
export function explainLeftOut(leftOut: LeftOut, task: Pick<Task, 'taskId' | 'base'>, hasLanded = false): string {
  const { taskId, cause, files = [], reason, step, resolution } = leftOut;
  const others = someOf(idsOf(leftOut.with), 5);
  if (taskId !== task.taskId) return `it follows ${taskId}, which was left out of the batch and needs you first`;
  const revise = `\`agents revise ${taskId}\``;
  const next = others && !hasLanded ? `once the rest is merged, ${revise}` : revise;
  const conflict = `it conflicts with ${others || task.base} in ${someOf(files, 5)}`;
  const detail = reason ? ` (${oneLine(reason, 300)})` : '';
  switch (cause) {
    case 'fails':
      if (resolution)
        return `verify fails with it and ${others || 'the rest'} as their conflict was resolved${detail}; see \`agents diff ${resolution}\`, and have it resolved again: ${hasLanded ? revise : `\`agents merge --ready ${taskId}\``}`;
      return `verify fails with it${others ? ` and ${others} together` : ` on ${task.base} as that now stands`}${detail}; ${step ? `see \`agents logs ${step}\`, and ` : ''}have it mended: ${next}`;
    case 'conflict':
      return `${conflict}${reason && step ? ', which could not be resolved' : ''}${detail}; have that resolved: ${next}`;
    case 'waiting':
      return `${conflict}, and no provider was free, within the hours and the budget, to resolve that; ${hasLanded ? `have that resolved: ${revise}` : 'it joins the batch once one is'}`;
    case 'parent':
      return `it follows ${others}, which was left out`;
    case 'surprise':
      return `merging it would ${reason}; bring it up to date: ${next}`;
  }
}

export const UNSANDBOXED = {
  missing: `outside the sandbox, since there is none here: ${HOW_TO_GET_A_SANDBOX}`,
  unfit:
    'outside the sandbox, since the base passes only there. To forbid that, set gate_sandbox = "required" in your own settings',
};

type Details = Pick<Warning, 'cause'> & { files: string; names: string; all: string[] };

const WARNINGS: Record<WarningCode, (details: Details, task: Task) => string> = {
  'not-verified': () => 'not verified',
  'no-changes': () => 'no changes',
  'deleted-tests': ({ files }) => `deleted test files: ${files}`,
  'base-fails': () => 'verify also fails on the base commit',
  'self-reviewed': ({ names }) => `reviewed by its own author, ${names}, since no other provider was free`,
  'later-commits': () => 'has commits made after it was checked',
  'brings-parents': ({ names }) => `merging it brings the work of ${names} too`,
  'merged-elsewhere': ({ names }, { base }) => `merged into ${names}, but not into ${base}`,
  'merged-detached': () => 'merged only on a detached HEAD, which no branch holds',
  'old-tests-fail': ({ files }) => `the old tests fail on the new code, so it passes only with its changes to ${files}`,
  'gate-changed': ({ files, cause }) =>
    cause ? `verify failed before it, and it changes only tests: ${files}` : `it changes what verify runs, in ${files}`,
  'tests-unproven': () => 'its new tests pass without its change to the code',
  partial: ({ all }) => `not finished: ${oneLine(all.join('; '), 600)}`,
  secret: ({ files }) => `it adds a secret to ${files}`,
  'large-file': ({ files }) => `it adds a file of over 10 MB: ${files}`,
  'link-outside': ({ files }) => `it adds a link that leads out of the project: ${files}`,
  'checkout-changed': ({ files }) => `its agent wrote in your checkout: ${files}`,
  dependencies: ({ all }) => `dependencies: ${someOf(all, 12)}`,
  flaky: ({ cause }) =>
    cause
      ? 'verify failed beside another trial, and passed alone on the same code'
      : 'verify both failed and passed on the same code',
  unsandboxed: ({ cause }) => `its gates ran ${UNSANDBOXED[cause === 'unfit' ? cause : 'missing']}`,
  'service-stopped': ({ all }) => explainStopped(all),
  'left-running': ({ names }) => `verify left ${names} running, which was stopped`,
};

export const explainWarning = ({ code, cause, files = [], names = [] }: Warning, task: Task): string =>
  WARNINGS[code]({ cause, files: someOf(files, 5), names: someOf(names, 5), all: names }, task);

export interface ShownWarning {
  code: WarningCode;
  message: string;
  files: string[];
}

export const showWarning = (warning: Warning, task: Task): ShownWarning => ({
  code: warning.code,
  message: explainWarning(warning, task),
  files: warning.files ?? [],
});
