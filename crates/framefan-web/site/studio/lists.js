// The cue list and the links.

import { Panel, button } from "../console/parts.js";
import { h } from "../vendor/preact.js";
import { studio, valueAt } from "./document.js";
import { append, form } from "./form.js";
import { List, choose, chosenIn, ofArray } from "./list.js";

/**
 * @param {string} key
 * @param {{ title: string, definition: string, first: string[], note: string }} about
 * @param {(entry: any, index: number) => string[]} describe
 * @param {object} fresh
 */
function page(key, { title, definition, first, note }, describe, fresh) {
  const all = /** @type {any[]} */ (valueAt([key]) ?? []);
  const entries = all.map(describe).map(([name, detail]) => [h("b", {}, name), h("small", {}, detail)]);
  const [current, add] = [
    chosenIn(key, all.length),
    async () => (await append([key], fresh)) && choose(key, all.length),
  ];
  return h(
    "div",
    { class: "halves" },
    h(List, { name: key, title, entries, note, ...ofArray([key]) }, button(`Add a ${definition.toLowerCase()}`, add)),
    current >= 0 && h(Panel, { id: "entry", title: definition }, form([key, current], definition, first)),
  );
}

export function CueList() {
  const about = {
    title: "Cues",
    definition: "Cue",
    first: ["name", "clip", "fade", "wait", "follow", "state"],
    note: "GO fires them in turn",
  };
  return page("cues", about, (cue, index) => [cue.name ?? String(index + 1), cue.clip ?? "state only"], {
    clip: studio.document?.clips[0],
  });
}

export function Links() {
  const about = {
    title: "Links",
    definition: "Link",
    first: ["from", "to", "when", "cue", "fade", "transition"],
    note: "The first that holds wins",
  };
  const [from, to = from] = studio.document?.clips ?? [];
  /** @param {any} link */
  const describe = ({ from, to, when, cue }) => [
    `${[from].flat().join(", ")} → ${to}`,
    [cue && `cue ${cue}`, when].filter(Boolean).join(" if ") || "at its end",
  ];
  // With a cue, a new link changes nothing on air until it is meant to.
  return page("links", about, describe, { from, to, cue: "go" });
}
