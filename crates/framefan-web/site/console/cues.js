// The cue list with its GO, and the cues of links.

import { Component, h } from "../vendor/preact.js";
import { send } from "./commands.js";
import { ANY } from "./graph-layout.js";
import { Kept, Panel, button } from "./parts.js";

/** @typedef {{ timeline: import("./api.js").Timeline, graph: import("./api.js").Graph }} Props */

/** A longer list shows those around the one that stands by. */
const MOST_LISTED = 400;

/** @param {Props} props */
export function Cues({ timeline, graph }) {
  const { clip, cue, standby, waiting } = timeline;
  const hasList = graph.cue_list.length > 0 || graph.clips.length === 0 || Boolean(standby);
  if (!hasList && !graph.cues.length) return null;
  const isAtEnd = graph.cue_list.length > 0 && !standby && !waiting.length;
  return h(
    Panel,
    { id: "cues", title: "Cues", note: isAtEnd && "The list is at its end" },
    hasList &&
      h(
        "p",
        { id: "list" },
        button("GO", () => send({ command: "next" }), { id: "next", shortcut: "G", disabled: isAtEnd }),
        button("Back", () => send({ command: "previous" })),
      ),
    waiting.length > 0 &&
      h(
        "p",
        { id: "waiting" },
        h("span", {}, `Waiting: ${waiting.join(", ")}`),
        button("Cancel", () => send({ command: "cancel" })),
      ),
    h(Kept, { on: [graph, cue, standby], draw: () => graph.cue_list.length > 0 && h(CueList, { timeline, graph }) }),
    h(Kept, { on: [graph, clip], draw: () => linkCues(graph, clip) }),
  );
}

/** @extends {Component<Props>} */
class CueList extends Component {
  componentDidMount() {
    this.componentDidUpdate();
  }

  componentDidUpdate() {
    const list = /** @type {HTMLElement} */ (this.base);
    const row = /** @type {HTMLElement | null} */ (
      list.querySelector(".standby") ?? list.querySelector("[aria-current]")
    );
    const top = (row?.offsetTop ?? 0) - list.scrollTop;
    if (row && (top < 0 || top + 2 * row.offsetHeight > list.clientHeight))
      list.scrollTop = row.offsetTop - row.offsetHeight;
  }

  render() {
    const { timeline, graph } = this.props;
    const place = graph.cue_list.findIndex(({ name }) => name === (timeline.standby ?? timeline.cue));
    const first = Math.max(0, place - MOST_LISTED / 2);
    const rows = graph.cue_list.slice(first, first + MOST_LISTED).map(({ name, clip }) => {
      const [isCurrent, standsBy] = [name === timeline.cue, name === timeline.standby];
      const label = [
        h("b", {}, name),
        h("span", {}, clip),
        h("small", {}, standsBy ? "Standby" : isCurrent && "Last fired"),
      ];
      const attributes = {
        class: standsBy ? "standby" : "",
        "aria-current": isCurrent || undefined,
        title: "Put on standby",
      };
      return h(
        "li",
        { key: name },
        button(label, () => send({ command: "standby", name }), attributes),
      );
    });
    return h("ol", { id: "cue-list", "aria-label": "Cue list" }, rows);
  }
}

/** @param {import("./api.js").Graph} graph @param {string} clip */
function linkCues({ cues, links }, clip) {
  const open = new Set(
    links.filter(({ from, to }) => from === clip || (from === ANY && to !== clip)).map(({ cue }) => cue),
  );
  const one = (/** @type {string} */ name, /** @type {number} */ index) =>
    (cues.length <= MOST_LISTED || open.has(name)) &&
    button(name, () => send({ command: "cue", name }), {
      key: name,
      shortcut: index < 9 ? String(index + 1) : undefined,
      disabled: !open.has(name),
      title: open.has(name) ? undefined : "No link with it leaves this clip",
    });
  return cues.length > 0 && h("div", { id: "cues" }, cues.map(one));
}
