import { byId, html, rebuild, setText, svg } from "./dom.js";
import { ANY, MOST_CLIPS, layOut } from "./graph-layout.js";

/** @typedef {import("./graph-layout.js").Cell} Cell */

const CLIP = { width: 112, height: 36, characters: 13 };
const PITCH = { x: 236, y: 84 };
const LABEL_CHARACTERS = 18;
const MARGIN = 16;
/** Below this it scrolls, since the text would be too small. */
const SMALLEST_SCALE = 0.8;
const FIRED_MS = 200;

/**
 * @param {import("./api.js").Timeline | null} timeline
 * @param {import("./parameters.js").Send} send
 */
export function showTimeline(timeline, send) {
  const cues = timeline?.graph.cues ?? [];
  byId("timeline-panel").hidden = !timeline;
  const isPlaylist = timeline?.graph.clips.length === 0;
  const hasList = isPlaylist || Boolean(timeline?.cue ?? timeline?.standby);
  byId("cues-panel").hidden = !cues.length && !hasList;
  byId("list").hidden = !hasList;
  byId("graph").hidden = isPlaylist;
  setText(byId("standby"), timeline?.standby ? `Next: ${timeline.standby}` : "");
  rebuild(byId("cues"), cues, () => cues.map((name, index) => cueButton(name, index, send)));
  if (!timeline) return;

  byId("waiting").hidden = !timeline.waiting.length;
  setText(/** @type {Element} */ (byId("waiting").firstChild), `Waiting: ${timeline.waiting.join(", ")}`);
  const { clip, clip_time: time, previous, progress, graph } = timeline;
  const fade = previous === null ? "" : `${previous} → ${Math.round(100 * progress)}% → `;
  const part = graph.clips.length > MOST_CLIPS ? `, and the nearest of ${graph.clips.length} clips` : "";
  setText(byId("position"), `${fade}${clip} at ${time.toFixed(1)} s${part}`);
  const panel = byId("graph");
  if (!isPlaylist && rebuild(panel, [graph, clip, previous], () => [drawGraph(timeline)])) {
    fitToDrawing(/** @type {SVGSVGElement} */ (panel.firstChild));
    const [outer, inner] = [panel, panel.querySelector("[aria-current]") ?? panel].map((box) =>
      box.getBoundingClientRect(),
    );
    panel.scrollBy(
      inner.x - outer.x - (outer.width - inner.width) / 2,
      inner.y - outer.y - (outer.height - inner.height) / 2,
    );
  }
}

/**
 * @param {string} name
 * @param {number} index
 * @param {import("./parameters.js").Send} send
 */
function cueButton(name, index, send) {
  const button = html("button", { type: "button" }, name);
  if (index < 9) {
    button.setAttribute("aria-keyshortcuts", String(index + 1));
    button.append(html("kbd", { "aria-hidden": "true" }, String(index + 1)));
  }
  button.onclick = () => {
    send({ command: "cue", name });
    button.classList.add("fired");
    setTimeout(() => button.classList.remove("fired"), FIRED_MS);
  };
  return button;
}

/** @param {import("./api.js").Timeline} timeline */
function drawGraph({ graph, clip, previous }) {
  const { cells, edges } = layOut(graph, clip);
  const cellOf = (/** @type {string} */ name) => /** @type {Cell} */ (cells.get(name));
  const arrow = svg(
    "marker",
    { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
    svg("path", { d: "M0 0 8 4 0 8z" }),
  );
  const links = edges.map(({ from, to, label }) => {
    const points = route(cellOf(from), cellOf(to));
    // Off the middle, where links that cross would put their labels on each other.
    const along = points[0][1] === points[3][1] ? 0.5 : 0.6;
    const weights = [(1 - along) ** 3, 3 * (1 - along) ** 2 * along, 3 * (1 - along) * along ** 2, along ** 3];
    const [x, y] = [0, 1].map((axis) => points.reduce((sum, point, index) => sum + weights[index] * point[axis], 0));
    const attributes = { class: from === clip || from === ANY ? "link open" : "link" };
    return [
      svg(
        "g",
        attributes,
        svg("path", { d: `M${points[0]}C${points.slice(1).join(" ")}`, "marker-end": "url(#arrow)" }),
      ),
      svg(
        "g",
        attributes,
        svg("title", {}, `${from} → ${to}: ${label}`),
        svg("text", { x, y }, shorten(label, LABEL_CHARACTERS)),
      ),
    ];
  });
  const clips = [...cells].map(([name, { column, row }]) => {
    const kind = name === ANY ? "clip any" : name === previous ? "clip previous" : "clip";
    return svg(
      "g",
      {
        class: kind,
        transform: `translate(${column * PITCH.x} ${row * PITCH.y})`,
        ...(name === clip && { "aria-current": "step" }),
      },
      svg("title", {}, name),
      svg("rect", { x: -CLIP.width / 2, y: -CLIP.height / 2, width: CLIP.width, height: CLIP.height, rx: 8 }),
      svg("text", {}, name === ANY ? "any clip" : shorten(name, CLIP.characters)),
    );
  });
  return svg("svg", {}, arrow, ...links.map(([line]) => line), ...clips, ...links.map(([, label]) => label));
}

/**
 * A cubic curve's four points. Links onward go straight across, and all others arch over or beside.
 * @param {Cell} from
 * @param {Cell} to
 */
function route(from, to) {
  const [x0, y0, x1, y1] = [from.column * PITCH.x, from.row * PITCH.y, to.column * PITCH.x, to.row * PITCH.y];
  const [side, top, middle] = [CLIP.width / 2, CLIP.height / 2, (x0 + x1) / 2];
  if (to.column > from.column)
    return [
      [x0 + side, y0],
      [middle, y0],
      [middle, y1],
      [x1 - side, y1],
    ];
  if (to === from)
    return [
      [x0 + 20, y0 + top],
      [x0 + 36, y0 + top + 28],
      [x0 - 36, y0 + top + 28],
      [x0 - 20, y0 + top],
    ];
  if (to.column === from.column) {
    const way = Math.sign(y1 - y0);
    const [x, bend] = [x0 + way * 30, way * (Math.abs(to.row - from.row) > 1 ? 70 : 8)];
    return [
      [x, y0 + way * top],
      [x + bend, y0 + way * (top + 16)],
      [x + bend, y1 - way * (top + 16)],
      [x, y1 - way * top],
    ];
  }
  const way = from.row === 0 && to.row === 0 ? -1 : 1;
  const arch = Math.max(y0, y1) + way * (top + 12 + 20 * Math.min(from.column - to.column, 4));
  return [
    [x0 - 30, y0 + way * top],
    [x0 - 50, arch],
    [x1 + 50, arch],
    [x1 + 30, y1 + way * top],
  ];
}

/** @param {SVGSVGElement} drawing */
function fitToDrawing(drawing) {
  const box = drawing.getBBox();
  const [width, height] = [box.width + 2 * MARGIN, box.height + 2 * MARGIN];
  drawing.setAttribute("viewBox", `${box.x - MARGIN} ${box.y - MARGIN} ${width} ${height}`);
  drawing.style.width = `clamp(${SMALLEST_SCALE * width}px, 100%, ${width}px)`;
}

/**
 * @param {string} text
 * @param {number} most
 */
function shorten(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}
