// A show's clips and links, with the one on air marked.

import { Component, h } from "../vendor/preact.js";
import { ANY, MOST_CLIPS, layOut } from "./graph-layout.js";
import { Kept, Panel } from "./parts.js";

/** @typedef {import("./graph-layout.js").Cell} Cell */
/** @typedef {{ timeline: import("./api.js").Timeline, graph: import("./api.js").Graph }} Props */

const CLIP = { width: 168, height: 44 };
const PITCH = { x: 310, y: 96 };
const LABEL_CHARACTERS = 24;
const MARGIN = 16;
/** Below this it scrolls, since the text would be too small. */
const SMALLEST_SCALE = 0.8;

/** @param {Props} props */
export function TimelineGraph({ timeline, graph }) {
  const note = graph.clips.length > MOST_CLIPS && `The nearest of ${graph.clips.length} clips`;
  const draw = () => h(Drawing, { timeline, graph });
  return h(
    Panel,
    { id: "timeline", title: "Timeline", note },
    h(Kept, { on: [graph, timeline.clip, timeline.previous], draw }),
  );
}

/** @extends {Component<Props>} */
class Drawing extends Component {
  componentDidMount() {
    this.componentDidUpdate();
  }

  componentDidUpdate() {
    const panel = /** @type {HTMLElement} */ (this.base);
    const drawing = /** @type {SVGSVGElement} */ (panel.firstChild);
    const box = drawing.getBBox();
    const [width, height] = [box.width + 2 * MARGIN, box.height + 2 * MARGIN];
    drawing.setAttribute("viewBox", `${box.x - MARGIN} ${box.y - MARGIN} ${width} ${height}`);
    drawing.style.width = `clamp(${SMALLEST_SCALE * width}px, 100%, ${width}px)`;
    const [outer, inner] = [panel, panel.querySelector("[aria-current]") ?? panel].map((one) =>
      one.getBoundingClientRect(),
    );
    panel.scrollBy(
      inner.x - outer.x - (outer.width - inner.width) / 2,
      inner.y - outer.y - (outer.height - inner.height) / 2,
    );
  }

  render() {
    const {
      graph,
      timeline: { clip, previous },
    } = this.props;
    const { cells, edges } = layOut(graph, clip);
    const cellOf = (/** @type {string} */ name) => /** @type {Cell} */ (cells.get(name));
    const arrow = h(
      "marker",
      { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
      h("path", { d: "M0 0 8 4 0 8z" }),
    );
    const links = edges.map(({ from, to, label }) => {
      const points = route(cellOf(from), cellOf(to));
      // Off the middle, where links that cross would put their labels on each other.
      const along = points[0][1] === points[3][1] ? 0.5 : 0.6;
      const weights = [(1 - along) ** 3, 3 * (1 - along) ** 2 * along, 3 * (1 - along) * along ** 2, along ** 3];
      const [x, y] = [0, 1].map((axis) => points.reduce((sum, point, index) => sum + weights[index] * point[axis], 0));
      const attributes = { class: from === clip || from === ANY ? "link open" : "link" };
      return [
        h("g", attributes, h("path", { d: `M${points[0]}C${points.slice(1).join(" ")}`, "marker-end": "url(#arrow)" })),
        h("g", attributes, h("title", {}, `${from} → ${to}: ${label}`), h("text", { x, y }, shorten(label))),
      ];
    });
    const clips = [...cells].map(([name, { column, row }]) => {
      const kind = name === ANY ? "clip any" : name === previous ? "clip previous" : "clip";
      const place = { x: column * PITCH.x - CLIP.width / 2, y: row * PITCH.y - CLIP.height / 2, ...CLIP };
      const text = h(
        "div",
        { class: kind, title: name, "aria-current": name === clip ? "step" : undefined },
        h("span", {}, name === ANY ? "any clip" : name),
      );
      return h("foreignObject", place, text);
    });
    const drawing = h(
      "svg",
      {},
      arrow,
      links.map(([line]) => line),
      clips,
      links.map(([, label]) => label),
    );
    return h("div", { id: "graph", tabindex: 0, role: "group", "aria-label": "Clips and their links" }, drawing);
  }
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

/** @param {string} text */
function shorten(text) {
  const characters = [...text];
  return characters.length > LABEL_CHARACTERS ? `${characters.slice(0, LABEL_CHARACTERS - 1).join("")}…` : text;
}
