// What `import … from 'nightq'` gives. Callers may have no types, so all that they pass is checked here.

import path from 'node:path';
import * as z from 'zod/mini';
import { discover } from '../config/discover.ts';
import { accept } from '../operations/accept.ts';
import { answer } from '../operations/answer.ts';
import { cancel } from '../operations/cancel.ts';
import { release } from '../operations/change.ts';
import { edit } from '../operations/edit.ts';
import { events, followOne } from '../operations/follow.ts';
import { runGoal } from '../operations/goal.ts';
import { importList } from '../operations/import-list.ts';
import { queueIssues } from '../operations/issues.ts';
import { merge, undoMerge } from '../operations/merge.ts';
import { mergeReady } from '../operations/merge-ready.ts';
import { runPipeline } from '../operations/pipeline.ts';
import { prune } from '../operations/prune.ts';
import { openPullRequests, syncPullRequests } from '../operations/pull-requests.ts';
import { run } from '../operations/run.ts';
import { startOne } from '../operations/start.ts';
import { stop } from '../operations/stop.ts';
import type { Task } from '../state/task.ts';
import { filledText, listOf, table, validate } from '../state/validate.ts';
import { findTask } from '../views/find.ts';
import { report } from '../views/report.ts';
import { recordedWarnings, status, taskStatus } from '../views/status.ts';
import { diff } from '../views/work.ts';
import { ProviderHost } from './provider-host.ts';
import type { Open, QueueEvent } from './types.ts';

const callback = <T>() => z.custom<(value: T) => void>((value) => typeof value === 'function', 'must be a function.');
const [text, texts, flag] = [z.string(), listOf(z.string()), z.boolean()];
const signal = z.instanceof(AbortSignal, { error: 'must be an AbortSignal.' });
const waiting = { signal, onEvent: callback<QueueEvent>() };
const gates = { chain: texts, verify: text, review: flag };
const starting = { ...gates, agent: text, after: texts, at: text, here: flag, priority: z.int() };
const importing = { ...starting, dryRun: flag, again: flag, inOrder: flag };
const edits = {
  prompt: text,
  agent: text,
  title: z.nullable(text),
  priority: z.nullable(z.int()),
  chain: z.nullable(texts),
  after: z.nullable(texts),
  at: z.nullable(text),
  hold: z.nullable(flag),
  verify: z.nullable(text),
  review: z.nullable(flag),
};

const options = <Shape extends z.core.$ZodLooseShape>(method: string, shape: Shape, given: unknown = {}) =>
  validate(z.partial(table(shape)), given, () => `${method}()`);

const words = (method: string, name: string, given: unknown): string =>
  validate(z.object({ [name]: filledText }), { [name]: given }, () => `${method}()`)[name] ?? '';

export const open: Open = async (given) => {
  const {
    dir: named,
    cwd,
    onWarning = () => {},
  } = options('open', { dir: text, cwd: text, providers: z.array(z.unknown()), onWarning: callback<string>() }, given);
  const dir = discover(named, cwd);
  const providerHost = given?.providers?.length ? await ProviderHost.open(dir, given.providers) : undefined;
  const forQueue = { providerHost, onWarning };
  /** As they were when they were queued, so that a wait tells all that has happened since. */
  const started = new Map<string, Task>();
  return {
    dir: dir.root,
    start: async (prompt, more) => {
      const own = options('start', starting, more);
      const task = await startOne(dir, words('start', 'prompt', prompt), { ...own, ...forQueue });
      started.set(task.taskId, task);
      return task;
    },
    importList: async (file, more) =>
      importList(dir, path.resolve(cwd ?? '', words('importList', 'file', file)), {
        ...options('importList', { ...importing, tick: flag }, more),
        ...forQueue,
      }),
    queueIssues: async (more) =>
      queueIssues(dir, {
        ...options('queueIssues', { ...importing, issues: z.array(z.int()), label: text }, more),
        ...forQueue,
      }),
    edit: async (id, changes) => {
      const { task, remarks } = await edit(dir, words('edit', 'id', id), options('edit', edits, changes));
      for (const remark of remarks) onWarning(remark);
      return task;
    },
    openPullRequests: async (more) =>
      openPullRequests(dir, options('openPullRequests', { ids: texts, ready: flag, again: flag }, more)),
    syncPullRequests: () => syncPullRequests(dir),
    run: async (more) => {
      const { launched, warnings } = await run(
        dir,
        options('run', { parallel: z.int(), only: texts, until: text, anyway: flag }, more),
      );
      for (const warning of warnings) onWarning(warning);
      return { launched };
    },
    wait: async (id, more) => {
      const own = options('wait', waiting, more);
      const task = started.get(id) ?? findTask(dir, words('wait', 'id', id));
      return followOne(dir, task, { ...own, since: started.delete(id) ? Date.parse(task.createdAt) : Date.now() });
    },
    events: (more) => events(dir, Date.now(), options('events', { signal }, more).signal),
    plan: async (goal, more) =>
      runGoal(dir, words('plan', 'goal', goal), {
        ...options('plan', { ...waiting, ...gates, draft: flag }, more),
        ...forQueue,
      }),
    pipeline: async (request, more) => {
      const own = options('pipeline', { ...waiting, chain: texts, pipeline: text, rounds: z.int(), build: flag }, more);
      return runPipeline(dir, words('pipeline', 'request', request), { ...own, ...forQueue });
    },
    task: async (id) => (await taskStatus(dir, words('task', 'id', id))).task,
    warnings: async (id) => recordedWarnings(dir, (await taskStatus(dir, words('warnings', 'id', id))).task),
    tasks: async () => (await status(dir)).tasks,
    cancel: async (id) => {
      const { task, remarks } = await cancel(dir, words('cancel', 'id', id));
      for (const remark of remarks) onWarning(remark);
      return task;
    },
    answer: async (id, reply) => (await answer(dir, words('answer', 'id', id), words('answer', 'text', reply))).task,
    report: async (more) => report(dir, options('report', { since: text }, more).since),
    diff: async (id) => String((await diff(dir, words('diff', 'id', id))).diff),
    accept: async (id) => (await accept(dir, words('accept', 'id', id))).task,
    merge: async (ids) => {
      const { ids: named } = validate(z.object({ ids: texts.check(z.minLength(1)) }), { ids }, () => 'merge()');
      return merge(dir, named);
    },
    mergeReady: async (more) => {
      const own = options(
        'mergeReady',
        { ids: texts, except: texts, accepted: flag, onProgress: callback<string>() },
        more,
      );
      const { taskIds, tested, leftOut, remarks } = await mergeReady(dir, own);
      return { tasks: taskIds.map((id) => findTask(dir, id)), tested, leftOut, remarks };
    },
    undoMerge: () => undoMerge(dir),
    pruneMerged: () => prune(dir, '0s', { merged: true }),
    release: async (id) => (await release(dir, words('release', 'id', id))).task,
    stop: async (more) => void (await stop(dir, options('stop', { all: flag }, more))),
    close: async () => providerHost?.close(),
  };
};
