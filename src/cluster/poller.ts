/** Runs `poll` again and again, never two at once: after the pause that it returns, or sooner when nudged. */
export class Poller {
  readonly #poll: () => Promise<number>;
  #timer?: NodeJS.Timeout;
  #running?: Promise<void>;
  #again = false;
  #stopped = false;

  /** `poll` must not reject. */
  constructor(poll: () => Promise<number>) {
    this.#poll = poll;
  }

  readonly nudge = (): void => {
    this.#again = true;
    if (this.#running || this.#stopped) return;
    clearTimeout(this.#timer);
    this.#again = false;
    this.#running = this.#poll().then((pause) => {
      this.#running = undefined;
      if (!this.#stopped) this.#timer = setTimeout(this.nudge, this.#again ? 0 : pause);
    });
  };

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await this.#running;
  }
}
