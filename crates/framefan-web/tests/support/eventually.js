import { setTimeout as sleep } from "node:timers/promises";

/** Only a hang takes this long. */
export const PATIENCE_MS = 30_000;

/**
 * Tries `check` until it no longer throws.
 * @template T
 * @param {() => T | Promise<T>} check
 * @returns {Promise<T>}
 */
export async function eventually(check) {
  for (const started = performance.now(); ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() - started > PATIENCE_MS) throw error;
    }
  }
}
