// The commits that a batch of some tasks is to have, in order.

import type { Git } from '../../git/git.ts';
import type { Member } from '../../state/batch.ts';
import type { Task } from '../../state/task.ts';
import type { TaskStore } from '../../state/task-store.ts';
import { planMerge } from '../merge-plan.ts';
import { ownChangeWith } from '../own-change.ts';
import { type Work, workToBring } from '../parents-work.ts';

/** One for each task and each parent that it brings, parents first. */
export async function membersOf(
  git: Git,
  store: TaskStore,
  tasks: readonly Task[],
  baseCommit: string,
): Promise<Member[]> {
  const all = (await workToBring(git, store, tasks, baseCommit)).work.filter(({ landedAs }) => !landedAs);
  const byId = new Map(all.map((work) => [work.task.taskId, work]));
  /** A parent that conflicts by itself lands in the commit of the first child that has resolved that. */
  const carriers = new Map<string, Work>();
  const included = new Map<Work, Work[]>();
  for (const work of all.filter(({ needs }) => needs.length > 0)) {
    const { steps } = await planMerge(git, store, [work.task], baseCommit);
    const includes = steps.find((step) => step.work.task.taskId === work.task.taskId)?.includes ?? [];
    const free = includes.filter(({ task }) => !carriers.has(task.taskId));
    for (const { task } of free) carriers.set(task.taskId, work);
    if (free.length > 0) included.set(work, free);
  }

  const members: Member[] = [];
  const visited = new Set<Work>();
  const carrierOf = (id: string): Work | undefined => {
    const carrier = carriers.get(id);
    return carrier ? carrierOf(carrier.task.taskId) : byId.get(id);
  };
  async function add(work: Work): Promise<void> {
    if (visited.has(work)) return;
    visited.add(work);
    const includes = included.get(work) ?? [];
    const parents = [work, ...includes].flatMap(({ needs }) => needs.flatMap((id) => carrierOf(id) ?? []));
    const needs = [...new Set(parents)].filter((parent) => parent !== work);
    for (const parent of needs) await add(parent);
    const ids = includes.map(({ task }) => task.taskId);
    const { from, to } = (ids.length > 0 && (await ownChangeWith(git, store, work.task, ids))) || work.change;
    members.push({
      taskId: work.task.taskId,
      head: to,
      from,
      needs: needs.map(({ task }) => task.taskId),
      ...(ids.length > 0 && {
        includes: includes.map(({ task, change }) => ({ taskId: task.taskId, head: change.to })),
      }),
    });
  }
  for (const work of all) if (!carriers.has(work.task.taskId)) await add(work);
  return members;
}
