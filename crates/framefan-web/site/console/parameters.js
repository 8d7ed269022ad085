import { h } from "../vendor/preact.js";
import { attempt, send } from "./commands.js";
import { Dragged, TextField } from "./inputs.js";
import { confirmed } from "./live.js";
import { formatNumber, parseNumber } from "./numbers.js";
import { Panel, inputOf } from "./parts.js";

/** @typedef {import("./api.js").Parameter} Parameter */

/** @type {Map<string, number[]>} The ends of sliders whose parameters name none. They only ever widen. */
const reaches = new Map();

/** Those of one layer or effect are folded away under its name. @param {{ parameters: Parameter[] }} props */
export function Parameters({ parameters }) {
  /** @type {Map<string, Parameter[]>} */
  const groups = new Map([["", []]]);
  for (const parameter of parameters) {
    const group = parameter.name.slice(0, Math.max(0, parameter.name.indexOf(".")));
    groups.set(group, [...(groups.get(group) ?? []), parameter]);
  }
  const parts = [...groups].map(([name, own]) =>
    name ? h("details", { key: name }, h("summary", {}, name), own.map(row)) : h("div", { key: "" }, own.map(row)),
  );
  return h(Panel, { id: "parameters", title: "Parameters", note: !parameters.length && "This source has none" }, parts);
}

/** @param {Parameter} parameter */
function row(parameter) {
  const { name, kind, value, range } = parameter;
  const limits =
    range && !parameter.labels.length && h("small", {}, `${formatNumber(range[0])} to ${formatNumber(range[1])}`);
  return h(
    "div",
    { class: "parameter", key: `${name} ${kind} ${value.length}` },
    h("span", {}, name, limits),
    h("div", {}, inputs(parameter)),
  );
}

/** @param {Parameter} parameter */
function inputs(parameter) {
  const { name, kind, labels, value, text = "" } = parameter;
  /** @type {(start: number, parts: number[]) => import("./api.js").Command} */
  const set = (start, parts) => ({
    command: "set",
    name,
    value: value.map((part, index) => parts[index - start] ?? part),
  });
  const label = (/** @type {number} */ index) =>
    value.length > 1 ? `${name} ${(kind === "colour" ? ["red", "green", "blue", "alpha"] : "xyzw")[index]}` : name;
  if (labels.length) {
    const onChange = (/** @type {Event} */ event) => {
      send(set(0, [Number(inputOf(event).value)]));
      inputOf(event).value = String(value[0]);
    };
    return h(
      "select",
      { "aria-label": name, value: value[0], onChange },
      labels.map(([text, value]) => h("option", { value }, text)),
    );
  }
  if (kind === "text") {
    const attributes = { "aria-label": name, rows: text.includes("\n") ? 2 : 1 };
    return h(TextField, {
      value: text,
      leaves: true,
      hasLines: true,
      commit: (value) => commit({ command: "set", name, value }),
      attributes,
    });
  }
  if (kind === "toggle") {
    return value.map((part, index) => {
      const onClick = (/** @type {Event} */ event) => {
        event.preventDefault();
        send(set(index, [Number(part === 0)]));
      };
      return h("input", { type: "checkbox", "aria-label": label(index), checked: part !== 0, onClick });
    });
  }
  const fields = value.map((part, index) =>
    h(TextField, {
      value: formatNumber(part),
      leaves: true,
      commit: (text) => commit(set(index, [parseNumber(text, kind === "integer")])),
      attributes: { "aria-label": label(index), inputmode: "decimal" },
    }),
  );
  const toParts = (/** @type {string} */ hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255);
  const picker =
    kind === "colour" &&
    value.length >= 3 &&
    h(Dragged, {
      value: toHex(value),
      command: (hex) => set(0, toParts(hex)),
      attributes: { type: "color", "aria-label": name },
    });
  return [picker, value.length === 1 && slider(parameter), fields];
}

/** @param {import("./api.js").Command} command */
async function commit(command) {
  return (await attempt(command)) || confirmed().then(() => "");
}

/** @param {Parameter} parameter */
export function slider({ name, kind, range, value: [value] }, label = name) {
  const [low, high] = reaches.get(name) ?? [0, 0];
  const reach = Math.max(2 * Math.abs(value), kind === "integer" ? 10 : 1);
  if (value < low || value > high || high === 0) reaches.set(name, [value < 0 ? -reach : low, Math.max(reach, high)]);
  const [min, max] = range ?? reaches.get(name) ?? [];
  const attributes = { min, max, step: kind === "integer" ? 1 : "any", "aria-label": label };
  return h(Dragged, { value, command: (text) => ({ command: "set", name, value: [Number(text)] }), attributes });
}

/** @param {number[]} parts */
function toHex(parts) {
  const digits = (/** @type {number} */ part) =>
    Math.round(255 * Math.max(0, Math.min(part, 1)))
      .toString(16)
      .padStart(2, "0");
  return `#${parts.slice(0, 3).map(digits).join("")}`;
}
