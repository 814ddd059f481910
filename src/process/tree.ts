import { setTimeout as sleep } from 'node:timers/promises';
import { type Identity, signal } from './identity.ts';
import { isMultiplexer, isUsersWindow } from './multiplexer.ts';
import { type ProcessInfo, processes } from './table.ts';

export interface Tree {
  supervisor: Identity;
  /** `NAME=value`, inherited by everything that the attempt starts. Vendors run commands in sessions of their own. */
  marker: string;
  /** The supervisor was alive a moment ago, so a process group with its number is still the attempt's. */
  justSeen?: boolean;
  /** The task's own folder, if it has one. */
  workspace?: string;
}

/** Every living process of an attempt. */
export function members({ supervisor, marker, justSeen, workspace }: Tree, table = processes): ProcessInfo[] {
  const all = table.list(supervisor.start).filter(({ pid }) => pid !== process.pid);
  const leader = all.find(({ pid }) => pid === supervisor.pid);
  const groupIsOurs = leader ? leader.start === supervisor.start : justSeen;
  const found = new Set(groupIsOurs ? all.filter(({ group }) => group === supervisor.pid).map(({ pid }) => pid) : []);
  const others = all.map(({ pid }) => pid).filter((pid) => !found.has(pid));
  const marked = table.withVariable(marker, others).filter((pid) => others.includes(pid));
  for (const pid of marked) {
    const details = table.details(pid);
    if (!isMultiplexer(details) && !isUsersWindow(details, workspace)) found.add(pid);
  }
  // A set visits what is added to it while it is walked, so this reaches every descendant.
  for (const ancestor of found)
    for (const { pid, parent } of all)
      if (parent === ancestor && !found.has(pid) && !isMultiplexer(table.details(pid))) found.add(pid);
  return all.filter(({ pid }) => found.has(pid));
}

export interface Stopping {
  /** `program` signals only the supervisor's child. Vendor CLIs then end their own commands, which a wider signal prevents. */
  ask: 'program' | 'everyone';
  /** How long they have before SIGKILL. */
  grace: number;
}

/** Asks, then kills. Resolves once no process of the attempt is left. */
export async function stopTree(tree: Tree, { ask, grace }: Stopping, table = processes): Promise<void> {
  const deadline = performance.now() + grace;
  const known = new Map<string, ProcessInfo>();
  for (let round = 0; ; round++) {
    // Once found, a process stays ours even when its parent's death hides the link.
    for (const member of members(tree, table)) known.set(`${member.pid}/${member.start}`, member);
    const left = [...known.values()].filter(({ pid, start }) => table.find(pid)?.start === start);
    if (left.length === 0) return;
    const supervisor = left.find(({ pid }) => pid === tree.supervisor.pid);
    const late = performance.now() - deadline;
    // A process of another user, or one stuck in the kernel, must not hold the task for ever unexplained.
    if (late > 10_000) throw new Error(`process ${left[0]?.pid} will not end. End it, and the task will go on.`);
    for (const member of left) {
      // The supervisor is killed last, so that it can record the exit code.
      if (late >= (member === supervisor ? 500 : 0)) signal(member, 'SIGKILL', table);
      else if (member === supervisor || round > 0) continue;
      else if (ask === 'everyone' || !supervisor || member.parent === supervisor.pid) signal(member, 'SIGTERM', table);
    }
    await sleep(Math.min(100, 5 * 2 ** round));
  }
}
