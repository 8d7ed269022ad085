/** Frames asked for and not yet shown. Three cover a round trip and two unrelated clocks. */
const DEPTH = 3;
/** A page whose refreshes are further apart asks for one at a time, so that none travels in vain. */
const SLOW_MS = 45;
/** A frame that has waited longer gives way to a newer one. It is over one refresh, to ride out jitter. */
const STALE_MS = 30;

/**
 * Decides which frame a refresh shows, and how many more to ask for. It reads no clock.
 * @template Frame
 */
export class FrameQueue {
  /** @type {{ frame: Frame, at: number }[]} */
  #waiting = [];
  #asked = 0;
  #lastRefresh = NaN;
  #refreshMs = 0;

  /**
   * @param {Frame} frame
   * @param {number} now
   */
  add(frame, now) {
    this.#waiting.push({ frame, at: now });
  }

  /** @param {number} now */
  refresh(now) {
    this.#refreshMs += 0.2 * (Math.min(now - this.#lastRefresh || 0, 4 * SLOW_MS) - this.#refreshMs);
    this.#lastRefresh = now;
    const fresh = this.#waiting.findIndex(({ at }) => now - at <= STALE_MS);
    const skipped = this.#waiting.splice(0, fresh < 0 ? this.#waiting.length - 1 : fresh).map(({ frame }) => frame);
    const shown = this.#waiting.shift()?.frame;
    this.#asked -= skipped.length + (shown === undefined ? 0 : 1);
    const want = Math.max(0, (this.#refreshMs > SLOW_MS ? 1 : DEPTH) - this.#asked);
    this.#asked += want;
    return { shown, skipped, want };
  }
}
