// The coordinator and its workers meet on a Redis server. BullMQ carries each job, and its lock is the job's lease.
// All else is state that its owner writes again and again, so a lost message or an emptied server loses nothing:
//   wanted          the coordinator's open jobs, with how much of each log it has. A job that is not here must stop.
//   worker:<name>   a worker's providers, slots and jobs. It expires after one lease.
//   log:<job>       the piece of a job's logs that comes next
//   result:<job>    how it ended
import { Redis } from 'ioredis';
import * as z from 'zod/mini';
import type { ClusterSettings } from '../config/settings.ts';
import type { Git } from '../git/git.ts';
import { keyFinder } from '../providers/keys.ts';
import { hostFields, jobIdSchema } from '../state/cluster.ts';
import { errorCode, messageOf, Refusal } from '../state/errors.ts';
import { SECOND } from '../text/time.ts';

export const STREAMS = ['log', 'err'] as const;

const sizes = z.object({ log: z.int(), err: z.int() });
const piece = z.object({ from: z.int(), base64: z.string() });

export const wantedSchema = z.record(z.string(), sizes);
export const logSchema = z.object({ log: piece, err: piece });
export const announcementSchema = z.object({
  ...hostFields(),
  /** Tells a restart from another worker of the same name. */
  place: z.string(),
  /** Each has the sizes of its logs once its attempt has begun. */
  jobs: z.record(jobIdSchema, z.nullable(sizes)),
});

export type Wanted = z.output<typeof wantedSchema>;
export type Announcement = z.output<typeof announcementSchema>;

export function parse<T>(schema: z.ZodMiniType<T>, text: unknown): T | undefined {
  try {
    return typeof text === 'string' ? schema.safeParse(JSON.parse(text)).data : undefined;
  } catch {
    return undefined;
  }
}

/** Every clone of a repository arrives at the same name, and another project at a different one. */
export async function namespaceOf(git: Git, prefix: string): Promise<string> {
  if ((await git.text(['rev-parse', '--is-shallow-repository'])) === 'true')
    throw new Refusal('A cluster needs a whole clone. Run: git fetch --unshallow');
  if (!(await git.commit('HEAD')))
    throw new Refusal('A cluster needs a repository with a commit. Make one, or check a branch out.');
  const root = (await git.text(['rev-list', '--first-parent', '--max-parents=0', 'HEAD'])).slice(0, 12);
  return prefix ? `${root}-${Buffer.from(prefix).toString('hex').slice(0, 64)}` : root;
}

export class Server {
  /** Fails at once while the server is down. */
  readonly redis: Redis;
  readonly prefix: string;
  /** When it last connected, on the clock that stops while the machine sleeps. */
  connectedAt = Infinity;
  readonly #settings: ClusterSettings;
  readonly #others: Redis[] = [];
  #lastError: unknown;

  constructor(settings: ClusterSettings, project: string, namespace: string) {
    this.#settings = settings;
    this.prefix = `nightq:${namespace}`;
    const password = keyFinder(project)(settings.password_env);
    this.redis = new Redis(settings.url, {
      password,
      lazyConnect: true,
      enableOfflineQueue: false,
      commandTimeout: 5 * SECOND,
      retryStrategy: () => 500,
    });
    this.redis.on('error', (error) => {
      this.#lastError = error;
    });
    this.redis.on('ready', () => {
      this.#lastError = undefined;
      this.connectedAt = performance.now();
    });
  }

  key(...parts: string[]): string {
    return [this.prefix, ...parts].join(':');
  }

  /** One that waits for the server to come back, as BullMQ needs. */
  patientConnection(): Redis {
    const other = this.redis.duplicate({
      lazyConnect: false,
      enableOfflineQueue: true,
      maxRetriesPerRequest: null,
      commandTimeout: undefined,
    });
    other.on('error', () => {});
    this.#others.push(other);
    return other;
  }

  /** A nudge only says when to look. */
  listen(channel: string, onNudge: () => void): void {
    const listener = this.patientConnection().on('message', onNudge);
    listener.subscribe(this.key(channel)).catch(() => {});
  }

  /** It never holds the password. */
  explain(error: unknown): string {
    if (error instanceof Refusal) return error.message;
    const cause = this.redis.status === 'ready' ? error : (this.#lastError ?? error);
    const { url, password_env } = this.#settings;
    if (/WRONGPASS|NOAUTH|invalid password|\bAUTH\b/i.test(messageOf(cause)))
      return `Redis at ${url} refused the password. Set ${password_env} to it.`;
    return `Redis at ${url} cannot be reached (${errorCode(cause) ?? messageOf(cause)}). Start it, or correct url under [cluster].`;
  }

  close(): void {
    for (const connection of [this.redis, ...this.#others]) connection.disconnect();
  }
}
