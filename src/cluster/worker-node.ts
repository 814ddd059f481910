// A worker's side: it takes jobs from its queue, and tells the coordinator how they and its providers stand.

import { Worker } from 'bullmq';
import { type Host, type RemoteJob, type Result, remoteJobSchema } from '../state/cluster.ts';
import { InputError, Refusal } from '../state/errors.ts';
import { MB, readPart } from '../state/files.ts';
import { SECOND } from '../text/time.ts';
import { Poller } from './poller.ts';
import { type Announcement, announcementSchema, parse, type Server, type Wanted, wantedSchema } from './server.ts';

/** One job, while it runs here. */
export interface Run {
  /** Nothing when it was stopped. */
  result: Promise<Result | undefined>;
  /** Its attempt's two files, once that has begun. */
  logs(): Record<'log' | 'err', string> | undefined;
  /** The coordinator has its result, or has moved on without it. */
  close(): Promise<void>;
}

export interface Executor {
  place: string;
  offer(): Omit<Host, 'name'>;
  /** `isWanted` asks the coordinator afresh. */
  run(job: RemoteJob, isWanted: () => Promise<boolean>): Run;
  log(message: string): void;
}

const PIECE = MB / 2;
/** While a job runs, its log is looked at this often. */
const TICK = 250;

export class WorkerNode {
  readonly name: string;
  readonly #server: Server;
  readonly #executor: Executor;
  readonly #lease: number;
  readonly #worker: Worker;
  readonly #poller = new Poller(() => this.#poll());
  readonly #runs = new Map<string, { run: Run; result?: Result }>();
  #said = '';
  #problem?: string;

  /** Takes the first of `names` that no other live worker has. */
  static async open(server: Server, executor: Executor, names: readonly string[], lease: number): Promise<WorkerNode> {
    try {
      await server.redis.connect();
      for (const name of names) {
        const key = server.key('worker', name);
        const mine: Announcement = { ...executor.offer(), name, place: executor.place, jobs: {} };
        const isNew = await server.redis.set(key, JSON.stringify(mine), 'PX', lease, 'NX');
        if (isNew || parse(announcementSchema, await server.redis.get(key))?.place === executor.place)
          return new WorkerNode(server, executor, name, lease);
      }
    } catch (error) {
      const message = server.explain(error);
      server.close();
      throw error instanceof InputError ? error : new Refusal(message);
    }
    server.close();
    throw new InputError(`Another worker is named '${names[0]}'. Choose another with --name.`);
  }

  private constructor(server: Server, executor: Executor, name: string, lease: number) {
    this.name = name;
    this.#server = server;
    this.#executor = executor;
    this.#lease = lease;
    // The coordinator counts the slots, so every job that arrives is taken. One that has stalled is never run again here.
    const options = {
      connection: server.patientConnection(),
      prefix: server.prefix,
      concurrency: 100,
      lockDuration: lease,
      maxStalledCount: 0,
      skipVersionCheck: true,
    };
    this.#worker = new Worker(name, ({ data }) => this.#take(data), options);
    this.#worker.on('error', () => {}).on('lockRenewalFailed', this.#poller.nudge);
    server.listen('workers', this.#poller.nudge);
    this.#poller.nudge();
  }

  /** Stops its agents. Their tasks move on from their last checkpoints. */
  async close(): Promise<void> {
    await this.#poller.stop();
    await Promise.allSettled([...this.#runs.values()].map(({ run }) => run.close()));
    await this.#server.redis.del(this.#server.key('worker', this.name)).catch(() => {});
    void this.#worker.close(true).catch(() => {});
    this.#server.close();
  }

  async #take(data: unknown): Promise<void> {
    const job = remoteJobSchema.parse(data);
    if (this.#runs.has(job.id) || !(await this.#isWanted(job.id))) return;
    const entry: { run: Run; result?: Result } = { run: this.#executor.run(job, () => this.#isWanted(job.id)) };
    this.#runs.set(job.id, entry);
    this.#poller.nudge();
    entry.result = await entry.run.result;
    this.#poller.nudge();
  }

  /** Nothing while the server is empty, and the coordinator has yet to say. */
  async #wanted(): Promise<Wanted | undefined> {
    return parse(wantedSchema, await this.#server.redis.get(this.#server.key('wanted')));
  }

  async #isWanted(id: string): Promise<boolean> {
    const wanted = await this.#wanted().catch(() => undefined);
    return !wanted || id in wanted;
  }

  async #poll(): Promise<number> {
    let problem: string | undefined;
    try {
      await this.#exchange();
    } catch (error) {
      problem = this.#server.explain(error);
    }
    if (problem !== this.#problem) this.#executor.log(problem ?? 'connected again');
    this.#problem = problem;
    return Math.min(this.#runs.size > 0 ? TICK : SECOND, this.#lease / 5);
  }

  async #exchange(): Promise<void> {
    const server = this.#server;
    // Only jobs that had arrived before the list was read can be missing from it.
    const held = [...this.#runs];
    const wanted = await this.#wanted();
    for (const [id, { run }] of held) {
      if (!wanted || id in wanted) continue;
      this.#runs.delete(id);
      void run.close().catch((error: unknown) => this.#executor.log(String(error)));
    }

    const writes = server.redis.multi();
    const jobs: Announcement['jobs'] = {};
    for (const [id, { run, result }] of this.#runs) {
      const files = run.logs();
      const [log, err] = (['log', 'err'] as const).map((kind) => files && read(files[kind], wanted?.[id]?.[kind] ?? 0));
      jobs[id] = log && err ? { log: log.size, err: err.size } : null;
      if (log?.base64 || err?.base64)
        writes.set(server.key('log', id), JSON.stringify({ log, err }), 'PX', this.#lease);
      if (result) writes.set(server.key('result', id), JSON.stringify(result), 'EX', 7 * 24 * 3600);
    }
    const announcement: Announcement = {
      ...this.#executor.offer(),
      name: this.name,
      place: this.#executor.place,
      jobs,
    };
    const text = JSON.stringify(announcement);
    writes.set(server.key('worker', this.name), text, 'PX', this.#lease).sadd(server.key('hosts'), this.name);
    const news = JSON.stringify([text, wanted, [...this.#runs.values()].map(({ result }) => result !== undefined)]);
    if (news !== this.#said) writes.publish(server.key('coordinator'), '');
    await writes.exec();
    this.#said = news;
  }
}

function read(file: string, from: number): { from: number; base64: string; size: number } {
  const { bytes, size } = readPart(file, () => [from, from + PIECE]);
  return { from, size, base64: bytes.toString('base64') };
}
