import { h } from "../vendor/preact.js";
import { send } from "./commands.js";
import { lamp, toneOf } from "./health.js";
import { Panel, button } from "./parts.js";

/** @typedef {import("./api.js").State} State */

const PLOTTED = 120;
/** The plot's top, in usual frame times. */
const HEADROOM = 3;
const LATE = 1.5;
/** A worst 10% below this share of the mean is marked. */
const UNEVEN = 0.8;
/** More outputs than this get no buttons of their own. */
const MOST_OUTPUTS = 12;

/** @param {{ state: State, stats: import("./api.js").Stats }} props */
export function Outputs({ state, stats: { outputs, render_ms: render } }) {
  const health = new Map(
    state.health.filter(({ subject }) => subject === "output").map((entry) => [entry.name, entry.state]),
  );
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      ["Name", "fps", "Worst 10%", "Frame time"].map((title) => h("th", {}, title)),
    ),
  );
  const rows = outputs.map((output) => row(output, health.get(output.name)));
  const absent = [...health].filter(
    ([name, state]) => state !== "ok" && outputs.every((output) => output.name !== name),
  );
  return h(
    Panel,
    {
      id: "outputs",
      title: "Outputs",
      note: `render ${render.p50.toFixed(1)} ms, worst 1% ${render.p99.toFixed(1)} ms`,
    },
    rows.length
      ? h("table", {}, head, h("tbody", {}, rows))
      : h("p", { class: "quiet" }, "No window or viewer is open."),
    h(
      "ul",
      { class: "states" },
      absent.map(([name, state]) => h("li", {}, h("b", {}, name), lamp(toneOf(state), state))),
    ),
    holds(
      state,
      outputs.map(({ name }) => name).filter((name) => health.has(name)),
    ),
  );
}

/** @param {import("./api.js").Output} output @param {string} [state] */
function row(
  { name, size, measured, fps_now: now, fps_mean: mean, fps_p10: worst, recent_intervals_ms: intervals },
  state = "ok",
) {
  const sorted = [...intervals].sort((a, b) => a - b);
  const usual = sorted[sorted.length >> 1] || 1;
  const points = intervals.map((ms, index) => ({
    at: `${PLOTTED - intervals.length + index} ${Math.max(0, HEADROOM - ms / usual).toFixed(2)}`,
    isLate: ms > LATE * usual,
  }));
  const summary = sorted.length ? `${usual.toFixed(1)} ms, max ${sorted[sorted.length - 1].toFixed(0)}` : "";
  const plot =
    summary &&
    h(
      "svg",
      {
        class: "plot",
        viewBox: `0 0 ${PLOTTED} ${HEADROOM}`,
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": `Frame times: ${summary}`,
      },
      h("path", { class: "usual", d: `M0 ${HEADROOM - 1}H${PLOTTED}` }),
      h("path", { class: "late", d: points.map(({ at, isLate }) => (isLate ? `M${at}V${HEADROOM}` : "")).join("") }),
      h("path", { d: points.map(({ at }, index) => (index ? "L" : "M") + at).join("") }),
    );
  const details = h(
    "small",
    {},
    `${size.width}×${size.height}${measured ? "" : ", estimated"}${state === "ok" ? "" : `, ${state}`}`,
  );
  return h(
    "tr",
    {},
    h("th", { scope: "row", title: name }, lamp(toneOf(state), ""), name, details),
    h("td", {}, now.toFixed(0)),
    h("td", { class: worst < UNEVEN * mean ? "warn" : "" }, worst.toFixed(0)),
    h("td", {}, plot, h("small", {}, summary)),
  );
}

/** A blackout and a freeze for each output, if there are several. @param {State} state @param {string[]} all */
function holds({ blackout_outputs: black, frozen_outputs: frozen }, all) {
  const names = new Set([...(all.length > 1 && all.length <= MOST_OUTPUTS ? all : []), ...black, ...frozen]);
  /** @type {(command: string, label: string, output: string, isOn: boolean) => import("./parts.js").Children} */
  const hold = (command, label, output, isOn) =>
    button(label, () => send({ command, output, value: !isOn }), {
      "data-command": command,
      "aria-label": `${label}: ${output}`,
      "aria-pressed": isOn,
    });
  return [...names].map((name) =>
    h(
      "div",
      { class: "row", key: name },
      h("span", {}, name),
      hold("freeze", "Hold", name, frozen.includes(name)),
      hold("blackout", "Black", name, black.includes(name)),
    ),
  );
}

/** @param {{ state: State }} props */
export function Recorders({ state: { recorders, health } }) {
  const rows = recorders.map(({ name, is_stream: isStream, is_on: isOn, file }) => {
    const [command, label] = isStream ? ["stream", "Stream"] : ["record", "Record"];
    const trouble = health.find((entry) => entry.subject === "output" && entry.name === name)?.cause;
    const attributes = { "data-command": "record", "aria-label": `${label}: ${name}`, "aria-pressed": isOn };
    return h(
      "div",
      { class: "row", key: name },
      h("span", {}, name, h("small", {}, trouble ?? file)),
      lamp(isOn ? (trouble ? "bad" : "good") : "", isOn ? (trouble ? "failing" : "on") : "off"),
      button(isOn ? "Stop" : label, () => send({ command, output: name, value: !isOn }), attributes),
    );
  });
  return rows.length ? h(Panel, { id: "recorders", title: "Record and stream" }, rows) : null;
}

/** @param {import("./api.js").Smoothing} smoothing */
export function Smoothing({ main, generated, repeated, step, reserve, added_latency_ms: latency }) {
  const share = (/** @type {number} */ count) => `${Math.round((100 * count) / (main + generated + repeated || 1))}%`;
  const figures = {
    Main: share(main),
    Generated: share(generated),
    Repeated: share(repeated),
    Reserve: reserve,
    "Added latency": `${latency.p50.toFixed(0)} ms`,
  };
  const items = Object.entries(figures).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h(Panel, { id: "smoothing", title: "Smoothing", note: step }, h("dl", { id: "smoothing" }, items));
}
