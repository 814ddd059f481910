// What a task's file says of its pull request.

import * as z from 'zod/mini';
import { commitSchema as commit, field } from './fields.ts';

const push = () =>
  z.object({
    head: commit.check(z.describe("The tip of the task's branch.")),
    onto: commit.check(z.describe("The commit of the host's that its change was laid on.")),
    own: commit.check(z.describe('The result of that, without the commits of teammates.')),
    commit: commit.check(z.describe('What was pushed.')),
    unconfirmed: field(z.boolean(), 'Saved before the push, which may not have happened.'),
  });

export const pullRequestRecord = () =>
  z.object({
    branch: field(z.string(), 'The branch on the host.'),
    pushes: field(z.array(push()), 'The latest ones, oldest first.'),
    number: z.optional(z.int()),
    url: z.optional(z.string()),
    state: z.optional(z.enum(['open', 'merged', 'closed'])),
    base: field(z.string(), 'The base that nightq last gave it. The same goes for `title` and `draft`.'),
    title: z.optional(z.string()),
    draft: z.optional(z.boolean()),
    seen: field(z.array(z.string()), 'The reviews and failed checks that have been dealt with.'),
    repairs: field(z.int(), 'How often the task has been revised for what happened on the host.'),
    trouble: field(
      z.object({ head: commit, why: z.string(), feedback: z.optional(z.array(z.string())) }),
      'Why it needs the user, until its branch changes or that feedback is gone.',
    ),
    answering: field(
      z.object({ feedback: z.array(z.string()), what: z.string(), fromAttempt: z.int() }),
      'What the revision that is under way is for.',
    ),
    holdsTheirs: field(commit, "The commit of the task's branch from which it holds the work of teammates."),
    within: field(
      z.object({ branch: z.string(), open: z.boolean() }),
      "It was merged into a parent's pull request, which has not been merged itself.",
    ),
  });

export type Push = z.output<ReturnType<typeof push>>;
export type PullRequestRecord = z.output<ReturnType<typeof pullRequestRecord>>;

interface WithRecord {
  onCodeHost?: PullRequestRecord;
  merged?: { head: string };
}

export const lastPush = ({ onCodeHost }: WithRecord): Push | undefined =>
  onCodeHost?.pushes?.findLast(({ unconfirmed }) => !unconfirmed);

/** Whether this version of the task went in through its pull request. */
export const isMergedOnHost = ({ onCodeHost, merged }: WithRecord, tip: string | undefined): boolean =>
  onCodeHost?.state === 'merged' && merged !== undefined && merged.head === tip;

/** Whether nothing more can happen to its pull request. */
export const isSettled = ({ onCodeHost }: WithRecord): boolean => onCodeHost?.state === 'merged' && !onCodeHost.within;
