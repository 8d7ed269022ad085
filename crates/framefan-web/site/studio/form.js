// Fields for the keys of a show file's tables, made from the format's JSON Schema.

import { TextField } from "../console/inputs.js";
import { button, inputOf } from "../console/parts.js";
import { Component, h } from "../vendor/preact.js";
import { change, problemAt, put, save, studio, valueAt } from "./document.js";
import { PLAYABLE, chooseMedia } from "./media.js";
import { fromText, toText } from "./values.js";

/** @typedef {import("./document.js").Path} Path */
/** @typedef {import("../console/parts.js").Children} Children */

/** @type {Record<string, string[]>} */
const CHOICES = {
  fit: ["fit", "fill", "stretch", "1:1"],
  mode: ["normal", "add", "multiply", "screen"],
  end: ["loop", "hold", "clear"],
  align: ["left", "center", "right"],
  valign: ["top", "middle", "bottom"],
  ease: ["linear", "in", "out", "in-out"],
  codec: ["h264", "hevc", "lossless"],
  transport: ["auto", "gpu", "shm", "thumbnail"],
  pattern: ["grid", "mesh", "ramp", "white", "gray", "black", "red", "green", "blue"],
};
/** @type {Record<string, string[]>} The kinds of file that a key may name. */
const FILES = {
  source: PLAYABLE,
  fallback: PLAYABLE,
  focus_source: PLAYABLE,
  mask: ["picture"],
  transition: ["shader"],
  text_file: ["text"],
  font: ["font"],
  lut: ["projector"],
  mesh: ["projector"],
};
const CLIP_KEYS = ["start", "to", "clip"];
const COLOURS = ["color", "outline_color", "background"];
/** @type {Record<string, string>} */
const EXAMPLES = {
  source: "a file, rtsp://…, color:#203040",
  rect: "left, top, width, height",
  crop: "left, top, width, height",
  position: "left, top",
  schedule: "mon-fri 08:00-18:00",
  when: "time >= 10",
  follow: "seconds, or end",
  from: "clips, or * for all",
  canvas: "1920x1080",
};

/**
 * The keys in `first`, and all others but those `left out` behind "More".
 * @param {Path} at
 * @param {string | undefined} definition The table's name in the schema, or none for the show itself.
 * @param {string[]} first
 * @param {string[]} leftOut
 */
export function form(at, definition, first, leftOut = []) {
  const { properties } = definition ? studio.schema.definitions[definition] : studio.schema;
  const rest = Object.keys(properties).filter((key) => !first.includes(key) && !leftOut.includes(key));
  const fields = (/** @type {string[]} */ keys) => keys.map((key) => field([...at, key], properties[key]));
  const given = rest.filter((key) => valueAt([...at, key]) !== undefined);
  const more =
    rest.length > 0 &&
    h("details", {}, h("summary", {}, given.length ? `More: ${given.join(", ")}` : "More"), fields(rest));
  return h("div", { class: "form", key: JSON.stringify(at) }, fields(first), more);
}

/** @param {string} label @param {Children} inputs @param {string} [help] */
export function labelled(label, inputs, help) {
  return h(
    "div",
    { class: "parameter", key: label },
    h("span", {}, label),
    h("div", {}, inputs),
    help && h("small", { class: "help" }, help.replaceAll("`", "").replaceAll("\n", " ")),
  );
}

/** @param {any} schema */
function kindOf(schema) {
  const type = [schema.type].flat()[0];
  if (type === "array")
    return { number: "numbers", integer: "numbers", string: "strings" }[String(schema.items.type)] ?? "any";
  if (JSON.stringify(schema).includes("/Names")) return "names";
  return type === "object" && schema.additionalProperties ? "map" : (type ?? "any");
}

/** @param {Path} at @param {any} schema */
function field(at, schema) {
  const key = String(at.at(-1));
  const label = key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
  return labelled(label, inputs(at, label, schema), schema.description);
}

/** @param {Path} at @param {string} label @param {any} schema @returns {Children} */
function inputs(at, label, schema) {
  const [key, kind, value] = [String(at.at(-1)), kindOf(schema), valueAt(at)];
  if (key === "effects") return effects(at);
  if (key === "keyframes") return keyframes(at);
  if (kind === "map") return h(MapField, { at, label, valueKind: kindOf(schema.additionalProperties) });
  if (kind === "boolean")
    return h(Menu, {
      at,
      label,
      choices: [
        ["Yes", true],
        ["No", false],
      ],
    });
  const clips = [...new Set([...(studio.document?.clips ?? []), ...(key === "clip" ? ["black"] : [])])];
  const choices = CLIP_KEYS.includes(key) ? clips : CHOICES[key];
  if (choices)
    return h(Menu, {
      at,
      label,
      choices: choices.map((choice) => /** @type {[string, unknown]} */ ([choice, choice])),
    });
  const read = (/** @type {string} */ text) => (key === "from" && clips.includes(text) ? text : fromText(text, kind));
  const hex = /^#[0-9a-f]{6}/i.exec(value)?.[0] ?? "#ffffff";
  const pickColour = (/** @type {Event} */ event) =>
    change(put(at, inputOf(event).value + String(value ?? "").slice(7)));
  return [
    COLOURS.includes(key) &&
      h("input", { type: "color", "aria-label": `Pick ${label}`, value: hex, onChange: pickColour }),
    textInput(at, label, read, {
      placeholder: EXAMPLES[key],
      inputmode: kind === "number" && key !== "rotate" ? "decimal" : undefined,
    }),
    FILES[key] && chooser(at, label, FILES[key]),
  ];
}

/** @param {Path} at @param {string} label @param {(text: string) => unknown} read */
function textInput(at, label, read, attributes = {}) {
  return h(TextField, {
    value: toText(valueAt(at)),
    mark: studio.shifts,
    problem: problemAt(at),
    hasLines: at.at(-1) === "text",
    commit: (text, mark) => save([put(at, read(text))], mark),
    attributes: { "aria-label": label, ...attributes },
  });
}

/** @param {Path} at @param {string} label @param {string[]} kinds */
function chooser(at, label, kinds) {
  return button("Choose…", () => chooseMedia(kinds, (path) => change(put(at, path))), {
    "aria-label": `Choose ${label}`,
  });
}

/** @extends {Component<{ at: Path, label: string, choices: [string, unknown][] }, { message?: string }>} */
class Menu extends Component {
  render() {
    const { at, label, choices } = this.props;
    const value = valueAt(at);
    const isListed = value === undefined || choices.some(([, own]) => own === value);
    const all = [["—", undefined], ...choices, ...(isListed ? [] : [[toText(value), value]])];
    const onChange = async (/** @type {Event} */ event) =>
      this.setState({ message: await save([put(at, all[Number(inputOf(event).value)][1])]) });
    const message = this.state.message || problemAt(at);
    const options = all.map(([text], index) => h("option", { value: index }, text));
    return h(
      "span",
      { class: "text-field" },
      h(
        "select",
        {
          "aria-label": label,
          "aria-invalid": Boolean(message),
          value: all.findIndex(([, own]) => own === value),
          onChange,
        },
        options,
      ),
      message && h("small", { class: "mistake", role: "alert" }, message),
    );
  }
}

/**
 * Names with values. `add` makes the change for a new one, if that is more than setting it.
 * @extends {Component<{ at: Path, label: string, valueKind: string, add?: (name: string, value: unknown) => import("./document.js").Change }, { name?: string }>}
 */
class MapField extends Component {
  render() {
    const { at, label, valueKind, add = (name, value) => put([...at, name], value) } = this.props;
    const rows = Object.entries(valueAt(at) ?? {}).map(([name, value]) => {
      const read = (/** @type {string} */ text) => (typeof value === "string" ? text : fromText(text, valueKind));
      return h(
        "div",
        { class: "row entry", key: name },
        h("span", {}, name),
        textInput([...at, name], `${label}: ${name}`, read),
        remover([...at, name], name),
      );
    });
    /** @param {string} text @param {unknown} mark */
    const commit = async (text, mark) => {
      const name = this.state.name?.trim();
      const message = name ? await save([add(name, fromText(text, valueKind) ?? "")], mark) : "Give it a name first.";
      if (!message) this.setState({ name: "" });
      return message;
    };
    const onInput = (/** @type {Event} */ event) => this.setState({ name: inputOf(event).value });
    return [
      rows,
      h(
        "div",
        { class: "row entry" },
        h(
          "span",
          { class: "text-field" },
          h("input", {
            type: "text",
            placeholder: "New name",
            "aria-label": `${label}: new name`,
            value: this.state.name ?? "",
            onInput,
          }),
        ),
        h(TextField, {
          value: "",
          mark: studio.shifts,
          commit,
          attributes: { placeholder: "Value", "aria-label": `${label}: new value` },
        }),
      ),
    ];
  }
}

/** @param {Path} at @param {string} name */
function remover(at, name) {
  return button("✕", () => change({ op: "remove", at }), { "aria-label": `Remove ${name}` });
}

/** @param {Path} at @param {unknown} value */
export function append(at, value) {
  return change({ op: "insert", at: [...at, valueAt(at)?.length ?? 0], value });
}

/** @param {Path} at */
function effects(at) {
  const rows = /** @type {any[]} */ (valueAt(at) ?? []).map((effect, index) => {
    const [own, source] = [[...at, index], effect.source ?? effect];
    const add =
      typeof effect === "string"
        ? (/** @type {string} */ name, /** @type {unknown} */ value) => put(own, { source, set: { [name]: value } })
        : undefined;
    const earlier = button("↑", () => change({ op: "move", at: own, to: index - 1 }), {
      "aria-label": `Apply ${source} earlier`,
      disabled: index === 0,
    });
    return h(
      "div",
      { class: "entry nested" },
      h(
        "div",
        { class: "row" },
        h("span", {}, source, h("small", { class: "mistake" }, problemAt([...own, "source"]))),
        earlier,
        remover(own, source),
      ),
      h(MapField, { at: [...own, "set"], label: source, valueKind: "any", add }),
    );
  });
  return [rows, button("Add an effect…", () => chooseMedia(["shader"], (path) => append(at, path)))];
}

/** @param {Path} at */
function keyframes(at) {
  const all = /** @type {any[]} */ (valueAt(at) ?? []);
  const rows = all.map((_, index) =>
    h(
      "div",
      { class: "entry nested" },
      form([...at, index], "Keyframe", ["at", "opacity", "rect"]),
      remover([...at, index], `keyframe ${index + 1}`),
    ),
  );
  return [rows, button("Add a keyframe", () => append(at, { at: (all.at(-1)?.at ?? -1) + 1, opacity: 1 }))];
}
