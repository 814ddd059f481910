// What the files say of a batch: its own record, its steps, and what it has found out about a task.

import * as z from 'zod/mini';
import { commitSchema as commit, field, identitySchema, time } from './fields.ts';

const names = () => z.array(z.string());

/** A task, with the tip that its branch had. */
const version = () => z.object({ taskId: z.string(), head: commit });

const member = () =>
  z.extend(version(), {
    from: commit,
    needs: z.array(z.string()).check(z.describe('The members that it was built on.')),
    includes: field(z.array(version()), 'Parents that conflict by themselves, and so land in its commit.'),
  });

const leftOut = () =>
  z.extend(version(), {
    cause: z.enum(['fails', 'conflict', 'waiting', 'parent', 'surprise']),
    with: z.array(version()),
    files: z.optional(names()),
    reason: z.optional(z.string()),
    step: field(z.string(), 'The step of the batch whose logs say more.'),
    resolution: field(z.string(), 'The step that had settled its conflict, and so may be what fails.'),
  });

const batchCommit = () =>
  z.object({
    taskId: z.string(),
    commit: commit.check(z.describe('The one before it, if it adds nothing.')),
    resolution: field(z.string(), 'The step that settled its conflict.'),
    joined: field(names(), 'The changelogs in which its lines were put after those of others.'),
  });

const round = () =>
  z.object({
    number: z.int(),
    members: z.array(member()),
    leftOut: z.array(leftOut()),
    commits: field(z.array(batchCommit()), 'Absent until the members have been merged.'),
    awaits: field(z.string(), 'The resolution that merging has stopped for.'),
    unmergeable: field(
      z.array(names()),
      'Sets of members that cannot be tried, since they do not merge by themselves.',
    ),
    gates: field(z.string(), 'Stands for verify and its settings. Absent when there is nothing to test with.'),
    chosenFrom: field(z.string(), 'Stands for the tasks and branches from which the members were chosen.'),
    caller: field(identitySchema, 'The `merge --ready` that is waiting to land it.'),
    flaky: field(z.boolean(), 'One tree both failed and passed.'),
  });

export const batchFields = () => ({
  batchRound: field(round(), "A batch's latest building. Each base has one batch, which is built again and again."),
  batchTrial: field(
    z.object({ round: z.int(), number: z.int(), tasks: names() }),
    "The members that a batch's trial holds.",
  ),
  batchConflict: field(
    z.extend(version(), {
      with: z.array(version()),
      from: commit.check(z.describe("Where the task's own change begins.")),
      before: commit.check(z.describe('The batch without the task.')),
      files: names().check(z.describe('Those that an agent is to resolve.')),
      locks: names().check(z.describe('Those that install is to settle.')),
    }),
    'The conflict that a resolution is for.',
  ),
  leftOutOfBatch: field(
    z.extend(leftOut(), {
      baseCommit: commit,
      withBase: field(z.boolean(), 'It fails on the base with no other task.'),
    }),
    'Why a batch left it out. That stands until its branch changes, or the branch of a task in `with`.',
  ),
  acceptedWork: field(
    z.object({ head: z.optional(commit), at: time }),
    'The user has looked at this version, and it needs no more attention.',
  ),
});

export type Version = z.output<ReturnType<typeof version>>;
export type Member = z.output<ReturnType<typeof member>>;
export type LeftOut = z.output<ReturnType<typeof leftOut>>;
export type BatchCommit = z.output<ReturnType<typeof batchCommit>>;
export type Round = z.output<ReturnType<typeof round>>;

export const versionOfMember = ({ taskId, head }: Version): Version => ({ taskId, head });

export const isSameVersion = (one: Version, other: Version): boolean =>
  one.taskId === other.taskId && one.head === other.head;

export const idsOf = (items: readonly { taskId: string }[]): string[] => items.map(({ taskId }) => taskId);

/** The members that have not been left out. */
export const keptMembers = ({ members, leftOut: out }: Pick<Round, 'members' | 'leftOut'>): Member[] =>
  members.filter(({ taskId }) => !out.some((each) => each.taskId === taskId));

/** Each task whose work they hold, parents first. */
export const tasksIn = (members: readonly Member[]): Version[] =>
  members.flatMap((each) => [...(each.includes ?? []), versionOfMember(each)]);

/** Of a batch or its step. These are typed whole, so that they never make a short id of the user's ambiguous. */
export const isBatchId = (id: string): boolean => /^batch_[0-9a-f]{8}(?:\.|$)/.test(id);
