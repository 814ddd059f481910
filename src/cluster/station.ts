// A worker's side: it takes jobs from its queue, and tells the coordinator how they and its providers stand.

import { Worker } from 'bullmq';
import { type Host, type Order, orderSchema, type Result } from '../state/cluster.ts';
import { InputError, Refusal } from '../state/errors.ts';
import { MB, readPart } from '../state/files.ts';
import { SECOND } from '../text/time.ts';
import { Pulse } from './pulse.ts';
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

export interface Machine {
  place: string;
  offer(): Omit<Host, 'name'>;
  /** `isWanted` asks the coordinator afresh. */
  run(order: Order, isWanted: () => Promise<boolean>): Run;
  log(message: string): void;
}

const PIECE = MB / 2;
/** While a job runs, its log is looked at this often. */
const TICK = 250;

export class Station {
  readonly name: string;
  readonly #server: Server;
  readonly #machine: Machine;
  readonly #lease: number;
  readonly #worker: Worker;
  readonly #pulse = new Pulse(() => this.#beat());
  readonly #runs = new Map<string, { run: Run; result?: Result }>();
  #said = '';
  #problem?: string;

  /** Takes the first of `names` that no other live worker has. */
  static async open(server: Server, machine: Machine, names: readonly string[], lease: number): Promise<Station> {
    try {
      await server.redis.connect();
      for (const name of names) {
        const key = server.key('worker', name);
        const mine: Announcement = { ...machine.offer(), name, place: machine.place, jobs: {} };
        const isNew = await server.redis.set(key, JSON.stringify(mine), 'PX', lease, 'NX');
        if (isNew || parse(announcementSchema, await server.redis.get(key))?.place === machine.place)
          return new Station(server, machine, name, lease);
      }
    } catch (error) {
      const message = server.explain(error);
      server.close();
      throw error instanceof InputError ? error : new Refusal(message);
    }
    server.close();
    throw new InputError(`Another worker is named '${names[0]}'. Choose another with --name.`);
  }

  private constructor(server: Server, machine: Machine, name: string, lease: number) {
    this.name = name;
    this.#server = server;
    this.#machine = machine;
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
    this.#worker = new Worker(name, (job) => this.#take(job.data), options);
    this.#worker.on('error', () => {}).on('lockRenewalFailed', this.#pulse.nudge);
    server.listen('workers', this.#pulse.nudge);
    this.#pulse.nudge();
  }

  /** Stops its agents. Their tasks move on from their last checkpoints. */
  async close(): Promise<void> {
    await this.#pulse.stop();
    await Promise.allSettled([...this.#runs.values()].map(({ run }) => run.close()));
    await this.#server.redis.del(this.#server.key('worker', this.name)).catch(() => {});
    void this.#worker.close(true).catch(() => {});
    this.#server.close();
  }

  async #take(data: unknown): Promise<void> {
    const order = orderSchema.parse(data);
    if (this.#runs.has(order.id) || !(await this.#isWanted(order.id))) return;
    const entry: { run: Run; result?: Result } = { run: this.#machine.run(order, () => this.#isWanted(order.id)) };
    this.#runs.set(order.id, entry);
    this.#pulse.nudge();
    entry.result = await entry.run.result;
    this.#pulse.nudge();
  }

  /** Nothing while the server is empty, and the coordinator has yet to say. */
  async #wanted(): Promise<Wanted | undefined> {
    return parse(wantedSchema, await this.#server.redis.get(this.#server.key('wanted')));
  }

  async #isWanted(id: string): Promise<boolean> {
    const wanted = await this.#wanted().catch(() => undefined);
    return !wanted || id in wanted;
  }

  async #beat(): Promise<number> {
    let problem: string | undefined;
    try {
      await this.#exchange();
    } catch (error) {
      problem = this.#server.explain(error);
    }
    if (problem !== this.#problem) this.#machine.log(problem ?? 'connected again');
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
      void run.close().catch((error: unknown) => this.#machine.log(String(error)));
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
    const announcement: Announcement = { ...this.#machine.offer(), name: this.name, place: this.#machine.place, jobs };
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
