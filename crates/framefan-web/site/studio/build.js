// The pages for building a show.

import { live } from "../console/live.js";
import { Kept, Panel, button } from "../console/parts.js";
import { Component, h } from "../vendor/preact.js";
import { Clips } from "./clips.js";
import { changed, follow, orAlert, post, studio } from "./document.js";
import { form } from "./form.js";
import { CueList, Links } from "./lists.js";
import { MediaPage, MediaPicker } from "./media.js";
import { Outputs } from "./outputs.js";

/** @type {Record<string, import("preact").ComponentType>} */
const PAGES = { Clips, Media: MediaPage, Cues: CueList, Links, Outputs, Show: Settings };

/** @param {"undo" | "redo"} way */
const step = (way) => studio.document?.[`can_${way}`] && orAlert(post(way, {}, { mark: null, rearranges: true }));

/** @param {KeyboardEvent} event */
function undoByKey(event) {
  const key = event.key?.toLowerCase();
  const isTyping = /** @type {Element} */ (event.target).matches("input[type=text], input[type=search], textarea");
  if (isTyping || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  event.preventDefault();
  step(key === "y" || event.shiftKey ? "redo" : "undo");
}

export class Build extends Component {
  componentDidMount() {
    addEventListener("keydown", undoByKey);
  }

  componentWillUnmount() {
    removeEventListener("keydown", undoByKey);
  }

  render() {
    follow();
    const { state, isOnline } = live;
    const on = [studio.version, location.hash, isOnline, state?.timeline?.clip, state?.adjustments, state?.health];
    return h("main", { id: "build" }, h("fieldset", { disabled: !isOnline }, h(Kept, { on, draw: page })));
  }
}

function page() {
  const { document, schema, saving, notice } = studio;
  if (!document || !schema) return h("p", { class: "quiet" }, "Reading the show…");
  const current = Object.keys(PAGES).find((name) => location.hash === `#build/${name.toLowerCase()}`) ?? "Clips";
  const tabs = Object.keys(PAGES).map((name) =>
    h("a", { href: `#build/${name.toLowerCase()}`, "aria-current": name === current ? "page" : undefined }, name),
  );
  const dismiss = () => {
    studio.notice = "";
    changed();
  };
  const problems = document.problems.map(({ at, message, is_warning: isWarning }) =>
    h("li", { class: isWarning ? "warning" : "" }, at.length ? `${at.join(" › ")}: ${message}` : message),
  );
  const hasErrors = document.problems.some((problem) => !problem.is_warning);
  return [
    h(
      "div",
      { class: "toolbar" },
      h("nav", { "aria-label": "Parts of the show" }, tabs),
      h("span", { id: "saved", class: "quiet", role: "status" }, saving ? "Saving…" : "Saved"),
      button("Undo", () => step("undo"), { disabled: !document.can_undo }),
      button("Redo", () => step("redo"), { disabled: !document.can_redo }),
    ),
    notice && h("p", { class: "row warn", role: "status" }, h("span", {}, notice), button("Dismiss", dismiss)),
    document.show && h(PAGES[current], {}),
    problems.length > 0 &&
      h(
        Panel,
        { id: "file", title: hasErrors ? "Mistakes in the file" : "Warnings" },
        h("ul", { id: "problems" }, problems),
      ),
    h(MediaPicker, {}),
  ];
}

function Settings() {
  const first = ["canvas", "fps", "start", "fade", "fallback", "state", "keys"];
  return h(
    "div",
    { class: "halves" },
    h(
      Panel,
      { id: "show", title: "Show" },
      form([], undefined, first, ["version", "clips", "links", "cues", "outputs", "sound"]),
    ),
    h(
      Panel,
      { id: "show-sound", title: "Sound", note: "Read when the show starts" },
      form(["sound"], "SoundOutput", ["enabled", "device", "volume", "delay", "blackout_fade", "channels"]),
    ),
  );
}
