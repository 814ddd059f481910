import fs from 'node:fs';
import type { RunningDaemon } from '../daemon/find.ts';
import { findDaemon } from '../daemon/find.ts';
import { isHeld } from '../daemon/runners/table.ts';
import { isOrphan, readSchedulerInput } from '../daemon/scheduler-input.ts';
import { type Configuration, loadConfiguration } from '../rules/configuration.ts';
import { withDaemonKeys } from '../rules/keys.ts';
import { decide } from '../schedule/decide.ts';
import { explainBroken } from '../schedule/explain.ts';
import type { Limits } from '../schedule/limits.ts';
import { prioritiesOf } from '../schedule/order.ts';
import { moving } from '../schedule/outlook.ts';
import { startOrder } from '../schedule/start-order.ts';
import type { WaitReason } from '../schedule/wait-reason.ts';
import { progressOf, reasonFor } from '../schedule/wait-reason.ts';
import type { BrokenGate } from '../state/broken-gates.ts';
import type { Directory } from '../state/directory.ts';
import { InputError, isShortage } from '../state/errors.ts';
import { ifPresent, listFolder } from '../state/files.ts';
import { isBaseCheck, isWorkflow } from '../state/kinds.ts';
import { sentinelOf } from '../state/sentinel.ts';
import { priorityOf } from '../state/source.ts';
import { openAttempt, type Task } from '../state/task.ts';
import { type Problem, TaskStore } from '../state/task-store.ts';
import { userSettingsFile } from '../state/user-folders.ts';
import { advance, advanceBatches } from '../workflows/advance.ts';
import { brokenRoutines, withheldRoutines } from './routines.ts';

/** The queue as the daemon sees it, or would. */
export interface QueueSnapshot {
  daemon?: RunningDaemon;
  /** Absent while the settings are broken and a daemon runs on the last good ones. */
  configuration?: Configuration;
  problems: Problem[];
  /** Those that no task has passed. They are among the problems too. */
  brokenGates: BrokenGate[];
  /** Why a pending task waits. */
  waitOf(task: Task): WaitReason | undefined;
  /** Whether it waits only for its turn. */
  isQueued(task: Task): boolean;
  /** Whether it will get further with no help from a person, given a daemon. */
  isMoving(task: Task): boolean;
  /** The same, though it may have to wait for another night. */
  willMove(task: Task): boolean;
  /** The pending tasks, as they will start. Those that wait for a person are left out. */
  startOrder(): Task[];
  /** Its own, or the higher one of a task that waits for it. */
  priorityOf(task: Task): number;
  limits?: Limits;
}

export const WITHOUT_SETTINGS = {
  brokenGates: [],
  waitOf: () => undefined,
  isQueued: () => true,
  isMoving: () => true,
  willMove: () => true,
  startOrder: () => [],
  priorityOf,
};

/** With `reuse`, the last good configuration is taken as it is, since reading it again is the costly part. */
export function takeSnapshot(dir: Directory, store: TaskStore, lastGood?: Configuration, reuse = false): QueueSnapshot {
  const daemon = findDaemon(dir);
  const problems = [...store.problems(), ...(daemon?.problems ?? []), ...diskProblems(dir)];
  let configuration = lastGood;
  try {
    if (!reuse || !lastGood) configuration = withDaemonKeys(loadConfiguration(dir, daemon?.path), daemon);
  } catch (error) {
    if (!(error instanceof InputError && daemon)) throw error;
    const { file = dir.settingsFile, message } = error;
    problems.push({ file, message: `${message} Until then, the daemon keeps the last good settings.` });
  }
  if (!configuration) return { ...WITHOUT_SETTINGS, daemon, problems };

  problems.push(...withheldRoutines(dir, configuration), ...brokenRoutines(dir, configuration));
  const { cluster } = configuration;
  if (daemon && cluster?.problem && cluster.seenBy === daemon.pid)
    problems.push({
      file: userSettingsFile(),
      message: `${cluster.problem} Until then, work runs only on this machine.`,
    });
  const input = readSchedulerInput(dir, store, configuration, daemon ?? { open: true, serving: [] });
  const decision = decide(input);
  const advancing = [...advance(input), ...advanceBatches(input, decision)];
  const movers = moving(input, decision, advancing);
  const laterMovers = input.hours ? moving(input, decision, advancing, { anyNight: true }) : movers;
  let priorities: Map<string, number> | undefined;
  const brokenGates = input.brokenGates.filter(({ waived }) => !waived);
  problems.push(...brokenGates.map((each) => ({ file: dir.relative(dir.settingsFile), message: explainBroken(each) })));
  return {
    daemon,
    configuration,
    brokenGates,
    problems,
    waitOf(task) {
      const wait = decision.waits.get(task.taskId);
      if (task.status === 'running' && isWorkflow(task)) return progressOf(task, input, decision.waits);
      if (task.status !== 'pending') return undefined;
      if (!daemon && (!wait || wait.type === 'slot')) return { type: 'closed' };
      return wait ? reasonFor(task, wait, input) : { type: 'starting' };
    },
    isQueued: (task) => ['slot', 'trial', 'parents', undefined].includes(decision.waits.get(task.taskId)?.type),
    isMoving: (task) => movers.has(task.taskId),
    willMove: (task) => laterMovers.has(task.taskId),
    startOrder: () => startOrder(input, decision),
    priorityOf(task) {
      priorities ??= prioritiesOf(input);
      return priorities.get(task.taskId) ?? priorityOf(task);
    },
    limits: input,
  };
}

/** On a full disk the daemon cannot even write that the disk is full. */
function diskProblems(dir: Directory): Problem[] {
  const disk = ifPresent(() => fs.statfsSync(dir.root));
  if (!disk || disk.blocks === 0 || disk.bavail * disk.bsize >= 16_384) return [];
  return [
    { file: dir.root, message: `The disk that holds ${dir.root} is full. Free some space, and the work will go on.` },
  ];
}

/** Loads the tasks and, with no daemon to do it, settles the attempts that have ended. `finished` is the tasks that this ended. */
export async function reconcile(
  dir: Directory,
  store = new TaskStore(dir).loadAll(),
): Promise<{ store: TaskStore; finished: Task[] }> {
  if (findDaemon(dir) || !needsReconciling(dir, store)) return { store, finished: [] };
  const { reconcileOnce } = await import('../daemon/reconcile-once.ts');
  const finished = await reconcileOnce(dir, store).catch((error: unknown) => {
    // Reading must still work on a full disk.
    if (!isShortage(error)) throw error;
  });
  return { store, finished: finished ?? [] };
}

function needsReconciling(dir: Directory, store: TaskStore): boolean {
  const isUnsettled = (task: Task): boolean => {
    const attempt = openAttempt(task);
    if (attempt)
      return (
        attempt.outcome !== undefined ||
        task.status !== 'running' ||
        store.get(task.partOf ?? '')?.status === 'cancelled' ||
        !isHeld(dir, task.taskId, attempt) ||
        isOrphan(task)
      );
    return (
      task.status === 'running' ||
      isOrphan(task) ||
      isBaseCheck(task) ||
      task.after !== undefined ||
      task.partOf !== undefined
    );
  };
  const hasRequests = listFolder(dir.path('requests')).some((name) => name.endsWith('.json'));
  return (
    hasRequests ||
    fs.existsSync(dir.landingFile()) ||
    store.active().some(isUnsettled) ||
    listFolder(dir.path('tasks')).some(sentinelOf)
  );
}
