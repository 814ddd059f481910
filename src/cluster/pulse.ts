/** Runs `beat` again and again, never two at once: after the pause that it returns, or sooner when nudged. */
export class Pulse {
  readonly #beat: () => Promise<number>;
  #timer?: NodeJS.Timeout;
  #running?: Promise<void>;
  #again = false;
  #stopped = false;

  /** `beat` must not reject. */
  constructor(beat: () => Promise<number>) {
    this.#beat = beat;
  }

  readonly nudge = (): void => {
    this.#again = true;
    if (this.#running || this.#stopped) return;
    clearTimeout(this.#timer);
    this.#again = false;
    this.#running = this.#beat().then((pause) => {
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
