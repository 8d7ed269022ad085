import { send } from "../console/commands.js";
import { TextField } from "../console/inputs.js";
import { live } from "../console/live.js";
import { Panel, button } from "../console/parts.js";
import { h } from "../vendor/preact.js";
import { change, freeName, put, save, studio, valueAt } from "./document.js";
import { form, labelled } from "./form.js";
import { Layers, Stage } from "./layers.js";
import { List, choose, chosenIn } from "./list.js";
import { PLAYABLE, chooseMedia } from "./media.js";
import { Playlist, isPlaylist } from "./playlist.js";

/** @typedef {import("./document.js").Change} Change */
/** @typedef {import("./document.js").Path} Path */

export function Clips() {
  const names = studio.document?.clips ?? [];
  const name = names[chosenIn("clips", names.length)];
  const entries = names.map((name) => {
    const { source, layers } = valueAt(["clips", name]);
    return [
      h("b", {}, name),
      name === live.state?.timeline?.clip && h("span", { class: "lamp", "data-tone": "bad" }, "On air"),
      h("small", {}, source ?? `${layers?.length ?? 0} layers`),
    ];
  });
  const add = async (/** @type {string} */ wish, /** @type {object} */ clip) =>
    (await change(put(["clips", freeName(wish, names)], clip))) && choose("clips", names.length);
  const ofMedia = (/** @type {string} */ source) => add(source.replace(/^.*\/|\.[^.]*$/g, "") || "media", { source });
  return h(
    "div",
    { class: "thirds" },
    h(
      List,
      { name: "clips", title: "Clips", entries, remove: (index) => change(...removal(names[index])) },
      button("Add media…", () => chooseMedia(PLAYABLE, ofMedia)),
      button("Add blank", () => add("clip", { source: "color:#000000" })),
    ),
    name !== undefined && clipPanels(name),
  );
}

/** @param {string} name */
function clipPanels(name) {
  const at = ["clips", name];
  const { source, layers } = valueAt(at);
  const isList = isPlaylist(source);
  const first = layers
    ? ["duration", "schedule", "grid"]
    : isList
      ? ["source", "each", "fade", "shuffle", "schedule"]
      : ["source", "duration", "schedule", "volume"];
  const rename = h(TextField, {
    key: name,
    value: name,
    mark: studio.shifts,
    commit: async (text, mark) => (text.trim() === name ? "" : save(renaming(name, text.trim()), mark)),
    attributes: { "aria-label": "Clip's name" },
  });
  const take = button("Take on air", () => send({ command: "go", name }), {
    disabled: name === live.state?.timeline?.clip,
  });
  return [
    h(
      "div",
      { class: "column" },
      h(
        Panel,
        { id: "stage", title: "Picture", note: layers && "Drag to move or size; Alt leaves out the snapping" },
        h(Stage, { key: name, clip: name }),
      ),
      isList && h(Playlist, { key: `${name} ${source}`, at: [...at, "source"] }),
      h(
        Panel,
        { id: "clip", title: "Clip" },
        h("div", { class: "form" }, labelled("Name", [rename, take])),
        form(at, "Clip", first, ["layers"]),
      ),
    ),
    h(Layers, { clip: name }),
  ];
}

/** Each place that may name a clip. @returns {Path[]} */
function mentions() {
  /** @type {(list: string, keys: string[]) => Path[]} */
  const inList = (list, keys) =>
    /** @type {any[]} */ (valueAt([list]) ?? []).flatMap((_, index) => keys.map((key) => [list, index, key]));
  const fallbacks = (studio.document?.clips ?? []).map((name) => ["clips", name, "fallback"]);
  const keys = Object.keys(valueAt(["keys"]) ?? {}).map((key) => ["keys", key]);
  return [
    ["start"],
    ["fallback"],
    ...fallbacks,
    ...keys,
    ...inList("links", ["from", "to"]),
    ...inList("cues", ["clip"]),
    ...inList("outputs", ["source"]),
  ];
}

/** @param {Path} at @param {string} name */
const asWritten = (at, name) => (at[0] === "keys" ? `go ${name}` : name);
/** @param {string} name */
const mentionsOf = (name) => mentions().filter((at) => [valueAt(at)].flat().includes(asWritten(at, name)));

/** @param {string} name @param {string} to @returns {Change[]} */
function renaming(name, to) {
  const renamed = (/** @type {Path} */ at) => {
    const value = valueAt(at);
    return put(at, Array.isArray(value) ? value.map((one) => (one === name ? to : one)) : asWritten(at, to));
  };
  return [...mentionsOf(name).map(renamed), { op: "rename", at: ["clips", name], to }];
}

/** The links and cues that need the clip go with it. @param {string} name @returns {Change[]} */
function removal(name) {
  /** @type {Map<string, Change>} */
  const changes = new Map();
  for (const at of mentionsOf(name)) {
    const others = [valueAt(at)].flat().filter((one) => one !== asWritten(at, name));
    const place = ["links", "cues"].includes(String(at[0])) && !others.length ? at.slice(0, 2) : at;
    changes.set(JSON.stringify(place), put(place, others.length ? others : undefined));
  }
  // From the back, so that the places before stay what they are.
  const ordered = [...changes.values()].sort(
    (a, b) => (Number(b.at[1]) || 0) - (Number(a.at[1]) || 0) || b.at.length - a.at.length,
  );
  return [...ordered, { op: "remove", at: ["clips", name] }];
}
