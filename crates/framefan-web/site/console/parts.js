// Small pieces that many panels have. Preact builds elements from nodes and text, so users' names stay text.

import { Component, h } from "../vendor/preact.js";

/** @typedef {import("preact").ComponentChildren} Children */

/** @param {{ id: string, title: string, note?: Children, children?: Children }} props */
export function Panel({ id, title, note, children }) {
  return h("section", { id: `${id}-panel`, "aria-label": title }, h("h2", {}, title, h("span", {}, note)), children);
}

/**
 * @param {Children} label
 * @param {() => unknown} onClick
 * @param {Record<string, unknown> & { shortcut?: string }} attributes
 */
export function button(label, onClick, { shortcut, ...attributes } = {}) {
  const hint = shortcut && h("kbd", { "aria-hidden": "true" }, shortcut);
  return h("button", { type: "button", onClick, "aria-keyshortcuts": shortcut, ...attributes }, label, hint);
}

/**
 * Is drawn again only when one of `on` has changed.
 * @extends {Component<{ on: unknown[], draw: () => Children }>}
 */
export class Kept extends Component {
  /** @param {{ on: unknown[] }} next */
  shouldComponentUpdate(next) {
    return next.on.some((value, index) => value !== this.props.on[index]);
  }

  render() {
    return this.props.draw();
  }
}

/** @param {number} seconds @param {number} parts 3 has the hours even if there are none. */
export function clock(seconds, parts = seconds >= 3600 ? 3 : 2) {
  const all = [seconds / 3600, (seconds / 60) % 60, seconds % 60].slice(-parts);
  return all.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
}

/** @param {number} unixTime */
export function timeOfDay(unixTime) {
  return new Date(1000 * unixTime).toLocaleTimeString();
}

/** @param {Event} event */
export function inputOf(event) {
  return /** @type {HTMLInputElement} */ (event.currentTarget);
}
