import { byId, html, rebuild, setText, svg } from "./dom.js";

const PLOTTED = 120;
/** The plot's top, in usual frame times. */
const HEADROOM = 3;
const LATE = 1.5;
/** A worst 10% below this share of the mean is marked. */
const UNEVEN = 0.8;

/** @param {import("./api.js").Stats} stats */
export function showOutputs({ outputs, render_ms: render }) {
  const body = byId("outputs");
  rebuild(
    body,
    outputs.map(({ name }) => name),
    () => outputs.map(({ name }) => createRow(name)),
  );
  outputs.forEach((output, index) => fillRow(body.children[index], output));
  byId("no-outputs").hidden = outputs.length > 0;
  setText(byId("render"), `render ${render.p50.toFixed(1)} ms, worst 1% ${render.p99.toFixed(1)} ms`);
}

/** @param {import("./api.js").Smoothing | null} smoothing */
export function showSmoothing(smoothing) {
  setText(byId("smoothing-step"), smoothing?.step ?? "off");
  const share = (/** @type {"main" | "generated" | "repeated"} */ kind) =>
    smoothing
      ? `${Math.round((100 * smoothing[kind]) / (smoothing.main + smoothing.generated + smoothing.repeated || 1))}%`
      : "";
  const figures = Object.entries(
    smoothing
      ? {
          Main: share("main"),
          Generated: share("generated"),
          Repeated: share("repeated"),
          Reserve: String(smoothing.reserve),
          "Added latency": `${smoothing.added_latency_ms.p50.toFixed(0)} ms`,
        }
      : {},
  );
  rebuild(byId("smoothing"), figures, () =>
    figures.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))),
  );
}

/** @param {string} name */
function createRow(name) {
  const plot = svg(
    "svg",
    { class: "plot", viewBox: `0 0 ${PLOTTED} ${HEADROOM}`, preserveAspectRatio: "none", role: "img" },
    svg("path", { class: "usual", d: `M0 ${HEADROOM - 1}H${PLOTTED}` }),
    svg("path", { class: "late" }),
    svg("path"),
  );
  return html(
    "tr",
    {},
    html("th", { scope: "row", title: name }, name, html("small")),
    html("td"),
    html("td"),
    html("td", {}, plot, html("small")),
  );
}

/**
 * @param {Element} row
 * @param {import("./api.js").Output} output
 */
function fillRow(
  row,
  { size, measured, fps_now: now, fps_mean: mean, fps_p10: worst, recent_intervals_ms: intervals },
) {
  const [details, times] = row.querySelectorAll("small");
  const [nowCell, worstCell] = row.querySelectorAll("td");
  const [, late, line] = row.querySelectorAll("path");
  setText(details, `${size.width}×${size.height}${measured ? "" : ", estimated"}`);
  setText(nowCell, now.toFixed(0));
  setText(worstCell, worst.toFixed(0));
  worstCell.classList.toggle("warn", worst < UNEVEN * mean);

  const sorted = [...intervals].sort((a, b) => a - b);
  const usual = sorted[sorted.length >> 1] || 1;
  const points = intervals.map((ms, index) => ({
    at: `${PLOTTED - intervals.length + index} ${Math.max(0, HEADROOM - ms / usual).toFixed(2)}`,
    isLate: ms > LATE * usual,
  }));
  line.setAttribute("d", points.map(({ at }, index) => (index ? "L" : "M") + at).join(""));
  late.setAttribute("d", points.map(({ at, isLate }) => (isLate ? `M${at}V${HEADROOM}` : "")).join(""));
  const summary = sorted.length
    ? `${usual.toFixed(1)} ms, max ${sorted[sorted.length - 1].toFixed(0)}`
    : "no frames yet";
  setText(times, summary);
  line.parentElement?.setAttribute("aria-label", `Frame times: ${summary}`);
}
