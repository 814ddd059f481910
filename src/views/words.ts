// The words for a summary's reason and warnings.
import { explainWait } from '../schedule/explain.ts';
import { endsWithRun } from '../schedule/wait-reason.ts';
import { commitSchema } from '../state/fields.ts';
import type { Task } from '../state/task.ts';
import { someOf } from '../text/plain.ts';
import { explainStale } from '../workspace/parents-work.ts';
import type { TaskSummary } from './summary.ts';
import type { Warning } from './warnings.ts';

/** Why a task is in its group. Nothing for one that is ready. `nameOf` gives the name of a task that it waits for. */
export function explainCategory(
  { task, category, wait }: TaskSummary,
  nameOf?: (id: string) => string,
): string | undefined {
  const id = task.taskId;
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
    case 'rejected':
      return `it was rejected; ${answer}`;
    case 'unchanged':
      return `it finished without changing anything; ${answer}`;
    case 'failed':
      return category.error;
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

const WARNINGS: Record<Warning['code'], (names: string, task: Task) => string> = {
  'not-verified': () => 'not verified',
  'no-changes': () => 'no changes',
  'deleted-tests': (files) => `deleted test files: ${files}`,
  'base-fails': () => 'verify also fails on the base commit',
  'self-reviewed': (name) => `reviewed by its own author, ${name}, since no other provider was free`,
  'later-commits': () => 'has commits made after it was checked',
  'brings-parents': (ids) => `merging it brings the work of ${ids} too`,
  'merged-elsewhere': (branches, { base }) => `merged into ${branches}, but not into ${base}`,
  'merged-detached': () => 'merged only on a detached HEAD, which no branch holds',
};

export const explainWarning = (warning: Warning, task: Task): string =>
  WARNINGS[warning.code]('names' in warning ? someOf(warning.names, 5) : '', task);
