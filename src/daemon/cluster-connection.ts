import type { Coordinator, Daemon } from '../cluster/coordinator.ts';
import type { ClusterSettings } from '../config/settings.ts';
import { findRepository } from '../git/repository.ts';
import { readCluster, writeCluster } from '../state/cluster.ts';
import { messageOf } from '../state/errors.ts';
import { SECOND } from '../text/time.ts';
import type { Context } from './context.ts';

/** The daemon's connection to its cluster. Nothing of Redis or BullMQ is loaded until one is wanted. */
export class ClusterConnection {
  readonly #context: Daemon;
  #coordinator?: Coordinator;
  #settings: string | undefined;
  #changing = Promise.resolve();

  /** `onNews` is called when what is known of the workers has changed. */
  constructor(context: Context, onNews: () => void) {
    const { dir, store } = context;
    this.#context = {
      dir,
      store,
      log: (message) => context.log(message),
      wake: (id) => (id === undefined ? onNews() : context.wake(id)),
    };
  }

  /** Connects, connects again when the settings have changed, or with none disconnects. */
  set(settings: ClusterSettings | undefined): Promise<void> {
    this.#coordinator?.look();
    if (JSON.stringify(settings) === this.#settings) return this.#changing;
    this.#settings = JSON.stringify(settings);
    this.#changing = this.#changing
      .then(() => this.#change(settings))
      .catch((error: unknown) => this.#context.log(messageOf(error)));
    return this.#changing;
  }

  get isSet(): boolean {
    return this.#settings !== undefined;
  }

  async #change(settings: ClusterSettings | undefined): Promise<void> {
    const { dir } = this.#context;
    await this.#coordinator?.close();
    this.#coordinator = undefined;
    if (!settings) return;
    try {
      const [{ Coordinator }, repository] = await Promise.all([
        import('../cluster/coordinator.ts'),
        findRepository(dir.project),
      ]);
      if (!repository) throw new Error('A cluster needs a git repository.');
      this.#coordinator = await Coordinator.connect(this.#context, settings, repository);
    } catch (error) {
      writeCluster(dir, { ...readCluster(dir), problem: messageOf(error), seenBy: process.pid });
      setTimeout(() => {
        this.#settings = undefined;
      }, 30 * SECOND).unref();
      this.#context.wake();
    }
  }
}
