import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import { ask } from '../operations/ask.ts';
import { assignmentOf } from '../operations/assignment.ts';
import { identify } from '../process/identity.ts';
import { Json } from '../providers/json.ts';
import { loadConfiguration } from '../rules/configuration.ts';
import { providerName } from '../state/chain.ts';
import type { Directory } from '../state/directory.ts';
import { InputError, messageOf } from '../state/errors.ts';
import { type ProviderHostRecord, writeProviderHost } from '../state/provider-hosts.ts';
import type { End } from '../state/requests.ts';
import { openAttempt, SKILLS, type Task } from '../state/task.ts';
import { validate, word } from '../state/validate.ts';
import { watchTasks } from '../views/watch.ts';
import type { Provider } from './types.ts';

const offerSchema = z.array(
  z.object({
    name: providerName,
    skills: z.optional(z.array(word(SKILLS))),
    judgement: z.optional(z.number().check(z.gte(0), z.lte(10))),
    run: z.custom((run) => typeof run === 'function', 'must be a function.'),
  }),
);

/** Offers the daemon providers that run in this process, and runs the attempts that it gives them. */
export class ProviderHost {
  readonly id = randomUUID();
  readonly #dir: Directory;
  readonly #providers: Map<string, Provider>;
  readonly #offer: ProviderHostRecord['providers'];
  readonly #closing = new AbortController();
  /** The attempts that it has taken, by task and number. */
  readonly #taken = new Map<string, { task: Task; control: AbortController }>();

  static async open(dir: Directory, providers: readonly Provider[]): Promise<ProviderHost> {
    const offer = validate(offerSchema, providers, () => 'providers').map(({ run: _, ...rest }) => rest);
    const { roster } = loadConfiguration(dir);
    const clash = offer.find(
      ({ name }, index) =>
        (roster.has(name) && !roster.get(name)?.hostedBy) || offer.findIndex((other) => other.name === name) < index,
    );
    if (clash)
      throw new InputError(
        `There is already a provider named '${clash.name}', whose rests yours would share. Choose another name.`,
      );
    return new ProviderHost(dir, providers, offer);
  }

  private constructor(dir: Directory, providers: readonly Provider[], offer: ProviderHostRecord['providers']) {
    this.#dir = dir;
    this.#offer = offer;
    this.#providers = new Map(providers.map((provider) => [provider.name.toLowerCase(), provider]));
    dir.create();
    writeProviderHost(dir, { id: this.id, process: identify(process.pid), providers: offer });
    // It ends by being aborted.
    void this.#serve().catch(() => {});
  }

  get names(): string[] {
    return [...this.#providers.keys()];
  }

  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort();
    for (const { control } of this.#taken.values()) control.abort();
    if (!this.#dir.exists()) return;
    writeProviderHost(this.#dir, { id: this.id, providers: this.#offer });
  }

  async #serve(): Promise<void> {
    // An attempt in hand may be waiting for nothing but its signal.
    const keepsAlive = (): boolean => this.#taken.size > 0;
    for await (const store of watchTasks(this.#dir, { signal: this.#closing.signal, keepsAlive })) {
      const ours = store
        .active()
        .filter((task) => openAttempt(task)?.external?.guest === this.id && !openAttempt(task)?.outcome);
      const keys = new Map(ours.map((task) => [`${task.taskId}/${task.attempts.length}`, task]));
      for (const [key, { task, control }] of this.#taken) {
        // A file that cannot be read for a moment takes nothing back.
        if (keys.has(key) || store.problem(task.taskId)) continue;
        control.abort();
        this.#taken.delete(key);
      }
      for (const [key, task] of keys) {
        if (this.#taken.has(key)) continue;
        const control = new AbortController();
        this.#taken.set(key, { task, control });
        // The only refusal is of a result that came too late.
        void this.#attempt(task, control.signal).catch(() => {});
      }
    }
  }

  async #attempt(task: Task, signal: AbortSignal): Promise<void> {
    const end = await this.#run(task, signal).catch(endFrom);
    if (!signal.aborted)
      await ask(this.#dir, { type: 'finish', taskId: task.taskId, attempt: task.attempts.length, end });
  }

  async #run(task: Task, signal: AbortSignal): Promise<End> {
    const { provider = '', model } = openAttempt(task) ?? {};
    const { briefing, cwd, readOnly } = await assignmentOf(this.#dir, task);
    const text: unknown = await this.#providers
      .get(provider)
      ?.run(briefing, { taskId: task.taskId, cwd, readOnly, model, signal });
    return typeof text === 'string'
      ? { type: 'answer', text }
      : { type: 'error', text: `run() must return text, not ${typeof text}` };
  }
}

function endFrom(error: unknown): End {
  const fields = new Json(error);
  const status = fields.number('status') ?? fields.number('statusCode');
  const reset = fields.get('resetAt').value;
  return {
    type: 'error',
    text: `${status ? `HTTP ${status}: ` : ''}${fields.text('message') ?? messageOf(error)}`,
    resetAt: (reset instanceof Date && reset.getTime()) || undefined,
  };
}
