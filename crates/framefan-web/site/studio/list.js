// A list to choose from, whose entries can be put in order.

import { Panel, button } from "../console/parts.js";
import { h } from "../vendor/preact.js";
import { change, changed } from "./document.js";

/** @typedef {import("../console/parts.js").Children} Children */

/** @type {Map<string, number>} By the list's name. It outlasts a change of page. */
const chosen = new Map();

/** @param {string} name @param {number} count */
export function chosenIn(name, count) {
  return Math.min(chosen.get(name) ?? 0, count - 1);
}

/** @param {string} name @param {number} index */
export function choose(name, index) {
  if (chosen.get(name) === index) return;
  chosen.set(name, index);
  changed();
}

/**
 * What a list can do with its entries, if it is an array in the show file.
 * @param {import("./document.js").Path} at
 * @returns {Pick<Props, "move" | "remove">}
 */
export function ofArray(at) {
  return {
    move: (index, to) => change({ op: "move", at: [...at, index], to }),
    remove: (index) => change({ op: "remove", at: [...at, index] }),
  };
}

/**
 * @typedef {object} Props
 * @property {string} name
 * @property {string} title
 * @property {Children[]} entries
 * @property {(index: number, to: number) => Promise<boolean>} [move]
 * @property {(index: number) => unknown} remove
 * @property {boolean} [isReversed] Whether the last is shown at the top.
 * @property {Children} [note]
 * @property {Children} [children] The buttons that add entries.
 */

/** @param {Props} props */
export function List({ name, title, entries, move, remove, isReversed, note, children }) {
  const current = chosenIn(name, entries.length);
  const moveTo = async (/** @type {number} */ index, /** @type {number} */ to) =>
    index !== to && (await move?.(index, to)) && choose(name, to);
  const rows = entries.map((entry, index) => {
    const dragging = move && {
      draggable: true,
      onDragStart: (/** @type {DragEvent} */ event) =>
        event.dataTransfer?.setData(`framefan/${title.toLowerCase()}`, String(index)),
      onDragOver: (/** @type {DragEvent} */ event) =>
        event.dataTransfer?.types.includes(`framefan/${title.toLowerCase()}`) && event.preventDefault(),
      onDrop: (/** @type {DragEvent} */ event) =>
        moveTo(Number(event.dataTransfer?.getData(`framefan/${title.toLowerCase()}`)), index),
    };
    // Only the chosen one is a stop for Tab, and the arrows reach the others.
    const attributes = {
      role: "option",
      "aria-selected": index === current,
      tabindex: index === current ? 0 : -1,
      onFocus: () => choose(name, index),
    };
    return h("li", { ...attributes, ...dragging, onClick: () => choose(name, index) }, entry);
  });
  const onKeyDown = (/** @type {KeyboardEvent} */ event) => {
    const row = /** @type {HTMLElement} */ (event.target);
    const next = { ArrowUp: row.previousElementSibling, ArrowDown: row.nextElementSibling }[event.key];
    if (next !== undefined) event.preventDefault();
    /** @type {HTMLElement | undefined} */ (next ?? undefined)?.focus();
  };
  const mover = (/** @type {string} */ label, /** @type {number} */ way) => {
    const to = current + (isReversed ? -way : way);
    return (
      move &&
      button(label, () => moveTo(current, to), {
        "aria-label": `Move ${way < 0 ? "up" : "down"}`,
        disabled: current < 0 || to < 0 || to >= entries.length,
      })
    );
  };
  return h(
    Panel,
    { id: title.toLowerCase(), title, note },
    h("ul", { class: "list", role: "listbox", "aria-label": title, onKeyDown }, isReversed ? rows.reverse() : rows),
    h(
      "div",
      { class: "actions" },
      children,
      mover("↑", -1),
      mover("↓", 1),
      button("Remove", () => remove(current), { disabled: current < 0 }),
    ),
  );
}
