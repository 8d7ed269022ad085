import { NoAnswer, request } from "./api.js";
import { redraw } from "./frames.js";
import { confirmed, lockedBecause, serverTime } from "./live.js";

/** Framefan drops a command that reaches it later than this. */
const EXPIRES_SECONDS = 4;
const PATIENCE_MS = 7000;
const ALERT_MS = 8000;

/** What has gone wrong with the latest command. */
export const alert = { text: "", timer: 0 };

/** @param {string} text */
export function showAlert(text) {
  clearTimeout(alert.timer);
  Object.assign(alert, { text, timer: text && setTimeout(() => showAlert(""), ALERT_MS) });
  redraw();
}

/**
 * Gives what has gone wrong, or "".
 * @param {import("./api.js").Command} command
 */
export async function attempt(command) {
  try {
    if (lockedBecause()) throw new Error(lockedBecause());
    const expires = serverTime() + EXPIRES_SECONDS;
    const outcome = await request("/api/v1/commands", { wait: true, ...command, expires }, PATIENCE_MS);
    if (outcome?.state === "refused") throw new Error(outcome.reason);
    return "";
  } catch (error) {
    if (!(error instanceof NoAnswer)) return `Not done: ${/** @type {Error} */ (error).message}.`;
    return `No answer to ${command.command}, so its outcome is unknown. If it has not arrived by now, it has expired.`;
  }
}

/**
 * Returns once the state shows what has come of it. A failure goes into the header.
 * @param {import("./api.js").Command} command
 */
export async function send(command) {
  const failure = await attempt(command);
  if (failure) showAlert(failure);
  else await confirmed();
}

/**
 * For a drag: it sends one command at a time, and ends on the last. Its result settles when that is confirmed.
 * @returns {(command: import("./api.js").Command) => Promise<void>}
 */
export function latestOnly() {
  /** @type {import("./api.js").Command | undefined} */
  let unsent;
  /** @type {Promise<void> | undefined} */
  let sending;
  const drain = async () => {
    while (unsent) {
      const command = unsent;
      unsent = undefined;
      const failure = await attempt({ ...command, wait: false });
      if (failure) showAlert(failure);
    }
    sending = undefined;
    await confirmed();
  };
  return (command) => {
    unsent = command;
    return (sending ??= drain());
  };
}
