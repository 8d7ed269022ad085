import { request } from "./console/api.js";
import { byId, html, rebuild, setText } from "./console/dom.js";
import { showHolds, showProblems } from "./console/health.js";
import { showOutputs, showSmoothing } from "./console/outputs.js";
import { showParameters } from "./console/parameters.js";
import { showTimeline } from "./console/timeline.js";
import { Stream } from "./viewer/stream.js";

const POLL_MS = 200;
const ALERT_MS = 5000;

let alertUntil = 0;
/** Answers that were asked for before the latest command would show its button as it was. */
let commandsDone = 0;

/** @param {string} text */
function setAlert(text) {
  setText(byId("alert"), text);
  byId("alert").hidden = !text;
}

/** @type {import("./console/parameters.js").Send} */
async function send(command) {
  try {
    // A slider must not wait for each frame.
    const outcome = await request("commands", {
      ...command,
      wait: ["cue", "next", "previous"].includes(command.command),
    });
    if (outcome?.state === "refused") throw new Error(outcome.reason);
  } catch (error) {
    setAlert(`Not done: ${/** @type {Error} */ (error).message}.`);
    alertUntil = performance.now() + ALERT_MS;
  }
  commandsDone++;
}

/**
 * @param {string} text
 * @param {"good" | "warn" | "bad"} tone
 * @param {string} problem
 */
function setStatus(text, tone, problem = "") {
  setText(byId("status"), text);
  byId("status").dataset.tone = tone;
  document.body.classList.toggle("offline", text === "Offline");
  if (performance.now() > alertUntil) setAlert(problem);
}

/** @param {import("./console/api.js").State} state */
function showState(state) {
  const { source, time, paused, blackout, frozen, failure, parameters, timeline, errors } = state;
  document.title = source ? `${source} · Framefan` : "Framefan";
  setText(byId("source"), source || "Framefan");
  const parts = [time / 3600, (time / 60) % 60, time % 60];
  setText(byId("time"), parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":"));
  byId("pause").ariaPressed = String(paused);
  byId("blackout").ariaPressed = String(blackout);
  byId("freeze").ariaPressed = String(frozen);
  if (failure) setStatus("Failing", "bad", failure);
  else if (blackout) setStatus("Blackout", "bad");
  else if (frozen) setStatus("Frozen", "warn");
  else if (paused) setStatus("Paused", "warn");
  else setStatus("Live", "good");
  showProblems(state.health);
  showHolds(state, send);
  showParameters(parameters, send);
  showTimeline(timeline, send);
  rebuild(byId("errors"), errors, () =>
    errors
      .map((error) =>
        html("li", {}, html("time", {}, new Date(1000 * error.unix_time).toLocaleTimeString()), error.message),
      )
      .reverse(),
  );
}

/** @param {import("./console/api.js").Stats} stats */
function showStats(stats) {
  const { width, height } = stats.canvas;
  setText(byId("adapter"), `${width}×${height} on ${stats.adapter.name}`);
  byId("preview").style.aspectRatio = String(Math.min(width / height, 4));
  showOutputs(stats);
  showSmoothing(stats.smoothing);
}

async function poll() {
  try {
    const before = commandsDone;
    const [state, stats] = await Promise.all([request("state"), request("stats")]);
    if (before === commandsDone) showState(state);
    showStats(stats);
  } catch (error) {
    setStatus("Offline", "bad", `Offline: ${/** @type {Error} */ (error).message}.`);
  }
  // Not while it is hidden.
  setTimeout(() => requestAnimationFrame(poll), POLL_MS);
}

/** @param {KeyboardEvent} event */
function pressShortcut(event) {
  const isTyping =
    event.target instanceof Element && event.target.matches("input[type=number], input[type=text], select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const buttons = [...document.querySelectorAll("button")];
  buttons.find((button) => button.getAttribute("aria-keyshortcuts") === event.key.toUpperCase())?.click();
}

/** @param {string} text */
function notifyInPreview(text) {
  setText(byId("preview-notice"), text);
  byId("preview-notice").hidden = !text;
}

// The cookie has the token by now, and an operator's screen is seen by many.
history.replaceState(null, "", location.pathname);
for (const command of ["pause", "freeze", "blackout"]) {
  const button = byId(command);
  button.onclick = () => {
    const value = button.ariaPressed !== "true";
    button.ariaPressed = String(value);
    commandsDone++;
    send({ command, value });
  };
}
for (const command of ["cancel", "reload", "next", "previous"]) byId(command).onclick = () => send({ command });
addEventListener("keydown", pressShortcut);
poll();
try {
  new Stream(/** @type {HTMLCanvasElement} */ (document.querySelector("canvas")), { preview: "true" }, notifyInPreview);
} catch (error) {
  notifyInPreview(/** @type {Error} */ (error).message);
}
