// Merges a batch's members into commits, and puts each conflict to a resolution.

import type { Git } from '../../git/git.ts';
import type { GateSettings } from '../../rules/gate-source.ts';
import type { BatchCommit, LeftOut, Member } from '../../state/batch.ts';
import { idsOf, keptMembers, tasksIn, versionOfMember } from '../../state/batch.ts';
import type { Batch, Task } from '../../state/task.ts';
import { authors, isFinished } from '../../state/task.ts';
import type { TaskStore } from '../../state/task-store.ts';
import { someOf } from '../../text/plain.ts';
import { isLockFile } from '../../workspace/manifests.ts';
import { commitMessage, landingTime } from '../commit-message.ts';
import { tickTree } from '../tick.ts';
import { type Clash, type Laid, leftOutOf, Stack } from './combine.ts';
import { isUsable, resolutionStep, whyUnusable } from './steps.ts';

export interface Building {
  git: Git;
  /** The project's place in the checkout. */
  prefix: string;
  store: TaskStore;
  batch: Batch;
  gates: GateSettings;
}

const resolutionsOf = ({ store, batch }: Building): Task[] =>
  (batch.batchRound.gates ? store.stepsOf(batch.taskId) : []).filter(
    ({ batchConflict, status }) => batchConflict && status !== 'cancelled',
  );

const stackOf = (building: Building): Stack =>
  new Stack(building.git, building.batch.baseCommit, resolutionsOf(building).filter(isUsable));

/** It stops at the first conflict that a resolution is, or could be, at work on. */
export async function buildWhole(
  building: Building,
  deferred: readonly string[],
): Promise<{ awaits: Task } | { commits: BatchCommit[]; leftOut: LeftOut[] }> {
  const { members, leftOut: earlier } = building.batch.batchRound;
  // The rest is worked out again, since what a task conflicted with may itself have been left out since.
  const leftOut = earlier.filter(({ cause }) => cause === 'fails');
  const stack = stackOf(building);
  for (const member of keptMembers({ members, leftOut })) {
    const parents = members.filter(({ taskId }) => member.needs.includes(taskId) && !stack.has(taskId));
    const obstacle = parents.length > 0 ? leftOutOf(member, 'parent', parents) : await stack.add(member);
    if (!obstacle) continue;
    const result =
      'rivals' in obstacle
        ? await settle(building, stack, member, obstacle, deferred)
        : leftOutOf(member, 'surprise', [], obstacle);
    if ('status' in result) return { awaits: result };
    leftOut.push(result);
  }
  return { commits: await commitEach(building, stack.laid), leftOut };
}

/** The resolution to wait for, or else why the member is left out. */
async function settle(
  building: Building,
  stack: Stack,
  member: Member,
  clash: Clash,
  deferred: readonly string[],
): Promise<Task | LeftOut> {
  const { git, store, batch, gates } = building;
  const { rivals, conflicts } = clash;
  const without = (reason?: string, step?: Task, cause: LeftOut['cause'] = 'conflict'): LeftOut =>
    leftOutOf(member, cause, rivals, { files: conflicts.slice(0, 50), reason, step: step?.taskId });
  // A conflict with the base is for `revise`, and with no verify nothing would test a resolution.
  if (rivals.length === 0 || !batch.batchRound.gates) return without();
  const known = resolutionsOf(building).findLast((step) => !isUsable(step) && stack.isFor(step, member));
  if (known && isFinished(known)) return without(whyUnusable(known), known);
  if (known) return deferred.includes(known.taskId) ? without(undefined, known, 'waiting') : known;

  const [locks, files] = [conflicts.filter(isLockFile), conflicts.filter((file) => !isLockFile(file))];
  if (files.length > 0 && !(gates.batch && gates.repairs > 0)) return without();
  if (locks.length > 0 && !gates.install)
    return without('with `install` in the settings, that would be settled for you');
  const tree = await stack.withOneSide(member, clash, locks);
  if (!tree) return without('both change only the lock file, so install could not keep both');

  const before = await git.commitTree(stack.tree, [batch.baseCommit], `Merge ${someOf(idsOf(stack.laid), 100)}`);
  const start = await git.commitTree(tree, [before], `Merge ${member.taskId} (conflicts not yet resolved)`);
  const conflict = {
    ...versionOfMember(member),
    from: member.from,
    with: rivals.map(versionOfMember),
    before,
    files,
    locks,
  };
  const step = resolutionStep(store, batch, conflict, start, stack.tree);
  const same = store.get(step.taskId);
  return same ? without('its resolution does not fit', same) : step;
}

/** The stack's own trees have no ticks, so the last of `laid` is given those of all that changed anything. */
async function withTicks(building: Building, laid: readonly Laid[]): Promise<string> {
  const { git, store, batch } = building;
  const base = await git.tree(batch.baseCommit);
  const members = laid
    .filter(({ tree }, index) => tree !== (laid[index - 1]?.tree ?? base))
    .map(({ member }) => member);
  const tasks = tasksIn(members).flatMap(({ taskId }) => store.get(taskId) ?? []);
  return (await tickTree(building, laid.at(-1)?.tree ?? base, tasks)).tree;
}

async function commitEach(building: Building, laid: readonly Laid[]): Promise<BatchCommit[]> {
  const { git, store, batch } = building;
  const commits: BatchCommit[] = [];
  let [commit, last] = [batch.baseCommit, await git.tree(batch.baseCommit)];
  for (const [index, { taskId, tree, resolution, joined }] of laid.entries()) {
    const task = store.load(taskId);
    if (!task) throw new Error(`task ${taskId} is gone`);
    const message = commitMessage(store, task, { note: noteOn(store.get(resolution ?? '')) });
    if (tree !== last) {
      const ticked = await withTicks(building, laid.slice(0, index + 1));
      commit = await git.commitTree(ticked, [commit], message, landingTime(task));
    }
    last = tree;
    commits.push({ taskId, commit, resolution, joined });
  }
  return commits;
}

function noteOn(step: Task | undefined): string | undefined {
  if (!step?.batchConflict) return undefined;
  const { files, locks, with: rivals } = step.batchConflict;
  const by = [...authors(step), ...(locks.length > 0 ? ['install'] : [])].join(' and ');
  return `Its conflict with ${someOf(idsOf(rivals))} in ${someOf([...files, ...locks])} was resolved by ${by}.`;
}

/** A commit with only these members. Nothing if they do not merge without the others. */
export async function buildPart(building: Building, ids: readonly string[]): Promise<string | undefined> {
  const { git, batch } = building;
  const { members, commits = [] } = batch.batchRound;
  if (ids.every((id, index) => commits[index]?.taskId === id))
    return commits[ids.length - 1]?.commit ?? batch.baseCommit;
  const stack = stackOf(building);
  for (const member of members.filter(({ taskId }) => ids.includes(taskId)))
    if (await stack.add(member)) return undefined;
  return git.commitTree(await withTicks(building, stack.laid), [batch.baseCommit], `Merge ${someOf(ids, 100)}`);
}
