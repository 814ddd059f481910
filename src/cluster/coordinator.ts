// The daemon's side. It changes no task: it leaves the log, result and sentinel of each remote attempt, as a supervisor would.
import fs from 'node:fs';
import os from 'node:os';
import { Queue } from 'bullmq';
import type { ClusterSettings } from '../config/settings.ts';
import type { Repository } from '../git/repository.ts';
import {
  type Cluster,
  type Result,
  readCluster,
  remoteJobSchema,
  resultSchema,
  writeCluster,
} from '../state/cluster.ts';
import type { Directory } from '../state/directory.ts';
import { messageOf, Refusal } from '../state/errors.ts';
import { removeFile, statOf, writeAtomic } from '../state/files.ts';
import { writeDone } from '../state/sentinel.ts';
import { openAttempt } from '../state/task.ts';
import type { TaskStore } from '../state/task-store.ts';
import { readRecord } from '../state/validate.ts';
import { MINUTE, SECOND } from '../text/time.ts';
import { Poller } from './poller.ts';
import { Refs } from './refs.ts';
import {
  type Announcement,
  announcementSchema,
  logSchema,
  namespaceOf,
  parse,
  Server,
  STREAMS,
  type Wanted,
} from './server.ts';

export interface Daemon {
  dir: Directory;
  store: TaskStore;
  wake(id?: string): void;
  log(message: string): void;
}

interface OpenJob {
  id: string;
  taskId: string;
  number: number;
  host: string;
}

/** After git has failed, no job is sent for this long. */
const GIT_PAUSE = 15 * SECOND;

export class Coordinator {
  readonly #daemon: Daemon;
  readonly #lease: number;
  readonly #server: Server;
  readonly #refs: Refs;
  readonly #queues = new Map<string, Queue>();
  readonly #poller = new Poller(() => this.#poll());
  /** Jobs whose push or fetch is under way. */
  readonly #busy = new Set<string>();
  /** When each open job was first seen, or sent. */
  readonly #known = new Map<string, { job: OpenJob; since: number }>();
  #cluster: Cluster;
  #wanted = '';
  /** Silence before this time says nothing about a worker: the server was down or empty, or this machine asleep. */
  #listeningSince = performance.now();
  #lastPoll = Date.now();
  #gitTrouble?: { message: string; until: number };
  #sweepAt = 0;
  #sweeping?: Promise<void>;

  static async connect(daemon: Daemon, settings: ClusterSettings, { git, prefix }: Repository): Promise<Coordinator> {
    const namespace = await namespaceOf(git, prefix);
    const server = new Server(settings, daemon.dir.project, namespace);
    // It goes on trying, and each poll reports why it has not got through.
    await server.redis.connect().catch(() => {});
    return new Coordinator(daemon, settings.lease, server, new Refs(git, settings.remote, namespace));
  }

  private constructor(daemon: Daemon, lease: number, server: Server, refs: Refs) {
    this.#daemon = daemon;
    this.#lease = lease;
    this.#server = server;
    this.#refs = refs;
    this.#cluster = readCluster(daemon.dir);
    server.listen('coordinator', this.#poller.nudge);
    this.#poller.nudge();
  }

  /** Call when a task may have changed. */
  look(): void {
    const jobs = this.#openJobs();
    if (jobs.length !== this.#known.size || jobs.some(({ id }) => !this.#known.has(id))) this.#poller.nudge();
  }

  async close(): Promise<void> {
    await this.#poller.stop();
    // One last poll tells the workers of jobs that have just been cancelled.
    this.#sweepAt = 0;
    await this.#sweeping;
    await this.#poll();
    await this.#sweeping;
    if (!this.#cluster.problem) await this.#server.redis.del(this.#server.key('owner')).catch(() => {});
    this.#server.close();
  }

  #openJobs(): OpenJob[] {
    return this.#daemon.store.active().flatMap((task) => {
      const { job, host, outcome } = openAttempt(task) ?? {};
      return job && host && !outcome ? [{ id: job, host, taskId: task.taskId, number: task.attempts.length }] : [];
    });
  }

  #file({ taskId, number }: OpenJob, kind: 'log' | 'err' | 'order' | 'result'): string {
    return this.#daemon.dir.attemptFile(taskId, number, kind);
  }

  #sizes(job: OpenJob): Wanted[string] {
    const size = (kind: 'log' | 'err'): number => statOf(this.#file(job, kind))?.size ?? 0;
    return { log: size('log'), err: size('err') };
  }

  async #poll(): Promise<number> {
    if (Date.now() - this.#lastPoll > this.#lease) this.#listeningSince = performance.now();
    this.#lastPoll = Date.now();
    try {
      await this.#exchange();
    } catch (error) {
      this.#listeningSince = performance.now();
      const hosts = this.#cluster.hosts.map((host) => ({ ...host, connected: false }));
      try {
        this.#publish({ hosts, problem: this.#server.explain(error), seenBy: process.pid });
      } catch {
        // The disk is full, and the next poll will try again.
      }
    }
    return Math.min(SECOND, this.#lease / 5);
  }

  async #exchange(): Promise<void> {
    const server = this.#server;
    const { redis } = server;
    const jobs = this.#openJobs();
    await this.#takeCharge();
    const wanted = JSON.stringify(Object.fromEntries(jobs.map((job) => [job.id, this.#sizes(job)])));
    const before = await redis.getset(server.key('wanted'), wanted);
    if (before === null) this.#listeningSince = performance.now();
    if (wanted !== this.#wanted) await redis.publish(server.key('workers'), '');
    this.#wanted = wanted;
    await this.#forgetClosed(jobs);

    const names = await redis.smembers(server.key('hosts'));
    const keys = [
      ...names.map((name) => server.key('worker', name)),
      ...jobs.flatMap(({ id, host }) => [
        server.key('log', id),
        server.key('result', id),
        `${this.#queue(host).toKey(id)}:lock`,
      ]),
    ];
    // Read as one, so that a result never arrives ahead of the rest that it caused.
    const values = keys.length > 0 ? await redis.mget(keys) : [];
    const workers = values.slice(0, names.length).flatMap((value) => parse(announcementSchema, value) ?? []);
    this.#meet(workers);
    for (const [index, job] of jobs.entries()) {
      const [log, result, lock] = values.slice(names.length + 3 * index);
      this.#attend(job, workers.find(({ name }) => name === job.host)?.jobs[job.id], { log, result, lock });
    }
    this.#sweep();
  }

  /** Two schedulers would each stop the other's jobs. */
  async #takeCharge(): Promise<void> {
    const key = this.#server.key('owner');
    const me = `${os.hostname()}:${this.#daemon.dir.root}`;
    await this.#server.redis.set(key, me, 'PX', this.#lease, 'NX');
    const owner = await this.#server.redis.get(key);
    if (owner !== me)
      throw new Refusal(
        `The daemon of ${owner} already coordinates this repository's workers. Stop it to use them here.`,
      );
    await this.#server.redis.pexpire(key, this.#lease);
  }

  async #forgetClosed(open: readonly OpenJob[]): Promise<void> {
    for (const job of open) if (!this.#known.has(job.id)) this.#known.set(job.id, { job, since: performance.now() });
    for (const [id, { job }] of this.#known) {
      if (open.some((each) => each.id === id)) continue;
      await this.#server.redis.del(this.#server.key('log', id), this.#server.key('result', id));
      removeFile(this.#file(job, 'order'));
      this.#known.delete(id);
      this.#sweepAt = Math.min(this.#sweepAt, Date.now() + 2 * SECOND);
    }
  }

  #meet(workers: readonly Announcement[]): void {
    const here = workers.map(({ name, slots, providers }) => ({ name, slots, providers, connected: true }));
    const gone = this.#cluster.hosts.filter(({ name }) => !here.some((host) => host.name === name));
    const hosts = [...here, ...gone.map((host) => ({ ...host, connected: false }))].sort((a, b) =>
      a.name.localeCompare(b.name),
    );
    const problem = Date.now() < (this.#gitTrouble?.until ?? 0) ? this.#gitTrouble?.message : undefined;
    this.#publish({ hosts, problem, seenBy: process.pid });
  }

  #publish(cluster: Cluster): void {
    const before = this.#cluster;
    if (JSON.stringify(cluster) === JSON.stringify(before)) return;
    writeCluster(this.#daemon.dir, cluster);
    this.#cluster = cluster;
    if (cluster.problem && cluster.problem !== before.problem) this.#daemon.log(cluster.problem);
    for (const { name, connected } of cluster.hosts)
      if (connected !== (before.hosts.find((host) => host.name === name)?.connected ?? false))
        this.#daemon.log(`worker ${name} ${connected ? 'is connected' : 'is away'}`);
    this.#daemon.wake();
  }

  /** `theirs` is what the worker says of the job: nothing, null before its attempt has begun, or the sizes of its logs. */
  #attend(
    job: OpenJob,
    theirs: Wanted[string] | null | undefined,
    heard: Record<'log' | 'result' | 'lock', string | null | undefined>,
  ): void {
    if (this.#busy.has(job.id) || fs.existsSync(this.#daemon.dir.taskFile(job.taskId, 'done'))) return;
    if (theirs) this.#append(job, heard.log);
    const result = parse(resultSchema, heard.result);
    const ours = this.#sizes(job);
    const since = Math.max(this.#listeningSince, this.#server.connectedAt, this.#known.get(job.id)?.since ?? Infinity);
    if (result) {
      if (!theirs || STREAMS.every((kind) => ours[kind] >= theirs[kind]))
        this.#inBackground(job, () => this.#accept(job, result));
    } else if (theirs === undefined && fs.existsSync(this.#file(job, 'order')))
      this.#inBackground(job, () => this.#send(job));
    else if (theirs === undefined && !heard.lock && performance.now() - since > this.#lease) this.#end(job);
  }

  async #accept(job: OpenJob, result: Result): Promise<void> {
    if (result.head) await this.#refs.fetch(job.id, 'out', result.head);
    if (result.attempt && this.#isOpen(job)) writeAtomic(this.#file(job, 'result'), JSON.stringify(result));
    this.#end(job, result.attempt && (result.attempt.exitCode ?? -1));
  }

  #isOpen({ id }: OpenJob): boolean {
    return this.#openJobs().some((job) => job.id === id);
  }

  /** Without an exit code the attempt is lost or, if it has no log, never began. */
  #end(job: OpenJob, exitCode?: number): void {
    if (!this.#isOpen(job)) return;
    const { dir } = this.#daemon;
    if (exitCode === undefined) writeAtomic(dir.taskFile(job.taskId, 'done'), '');
    else writeDone(dir, job.taskId, { attempt: job.number, exitCode });
    this.#daemon.wake(job.taskId);
  }

  #append(job: OpenJob, text: unknown): void {
    const pieces = parse(logSchema, text);
    const ours = this.#sizes(job);
    for (const kind of STREAMS) {
      const isNext = pieces?.[kind].from === ours[kind];
      fs.appendFileSync(this.#file(job, kind), isNext ? Buffer.from(pieces[kind].base64, 'base64') : '');
      if (isNext && pieces[kind].base64) this.#poller.nudge();
    }
  }

  /** The order's file goes only once the job is queued. Adding its id twice does nothing, and no worker runs one twice. */
  async #send(job: OpenJob): Promise<void> {
    const order = readRecord(this.#file(job, 'order'), remoteJobSchema);
    if (!order) return this.#end(job);
    await this.#refs.push(job.id, 'in', order.commit).catch((error: unknown) => {
      this.#gitTrouble = { message: messageOf(error), until: Date.now() + GIT_PAUSE };
      this.#publish({ ...this.#cluster, problem: messageOf(error) });
      this.#end(job);
      throw error;
    });
    const kept = { age: 24 * 3600, count: 100 };
    await this.#queue(job.host).add('attempt', order, { jobId: job.id, removeOnComplete: kept, removeOnFail: kept });
    this.#known.set(job.id, { job, since: performance.now() });
    removeFile(this.#file(job, 'order'));
  }

  #inBackground(job: OpenJob, work: () => Promise<void>): void {
    if (Date.now() < (this.#gitTrouble?.until ?? 0)) return;
    this.#busy.add(job.id);
    void work()
      .catch((error: unknown) => {
        if (error instanceof Refusal) this.#gitTrouble = { message: error.message, until: Date.now() + GIT_PAUSE };
      })
      .finally(() => this.#busy.delete(job.id));
  }

  #queue(host: string): Queue {
    const queue =
      this.#queues.get(host) ??
      new Queue(host, { connection: this.#server.redis, prefix: this.#server.prefix, skipVersionCheck: true }).on(
        'error',
        () => {},
      );
    this.#queues.set(host, queue);
    return queue;
  }

  /** A project that has never had a worker never touches the remote. */
  #sweep(): void {
    if (this.#sweeping || Date.now() < this.#sweepAt || this.#cluster.hosts.length === 0) return;
    this.#sweepAt = Date.now() + 10 * MINUTE;
    this.#sweeping = this.#refs
      .removeClosed((id) => this.#openJobs().some((job) => job.id === id))
      .catch((error: unknown) => this.#daemon.log(`could not remove its refs from the remote: ${messageOf(error)}`))
      .finally(() => {
        this.#sweeping = undefined;
      });
  }
}
