const KEPT_SAMPLES = 16;
/** An error beyond this is jumped. */
const JUMP_MS = 100;
/** A smaller one is made up by running this much fast or slow, which nobody sees. */
const SLEW = 0.03;
/** The engine's own time moves by this much when it changes pace. */
const SLACK_MS = 20;

/** Follows the engine's clock by the quickest recent round trip. Local times are in milliseconds. */
export class ShowClock {
  /** @type {{ offset: number, doubt: number }[]} */
  #samples = [];
  #offset = NaN;
  #readAt = 0;
  /** @type {number | undefined} */
  #pausedAt = 0;

  /**
   * @param {{ time: number, paused: boolean }} state
   * @param {number} now
   * @param {number | null} askedAt When the page asked for it, if it did.
   */
  observe({ time, paused }, now, askedAt) {
    this.#pausedAt = paused ? time : undefined;
    if (paused) {
      [this.#samples, this.#offset] = [[], NaN];
    } else if (askedAt !== null) {
      const sample = { offset: 1000 * time - (askedAt + now) / 2, doubt: (now - askedAt) / 2 };
      const agreeing = this.#samples.filter(
        ({ offset, doubt }) => Math.abs(offset - sample.offset) <= doubt + sample.doubt + SLACK_MS,
      );
      this.#samples = [...agreeing, sample].slice(-KEPT_SAMPLES);
    } else if (!this.#samples.length) {
      this.#samples = [{ offset: 1000 * time - now, doubt: Infinity }];
    }
  }

  /**
   * The show's time in seconds.
   * @param {number} now
   */
  read(now) {
    if (this.#pausedAt !== undefined) return this.#pausedAt;
    const { offset } = this.#samples.reduce((best, sample) => (sample.doubt <= best.doubt ? sample : best));
    const [error, reach] = [offset - this.#offset, SLEW * Math.max(0, now - this.#readAt)];
    this.#offset = Math.abs(error) <= JUMP_MS ? this.#offset + Math.max(-reach, Math.min(error, reach)) : offset;
    this.#readAt = now;
    return Math.max(0, now + this.#offset) / 1000;
  }
}
