import { byId, html, rebuild } from "./dom.js";

/**
 * @typedef {import("./api.js").Parameter} Parameter
 * @typedef {(command: import("./api.js").Command) => Promise<void>} Send
 */

/** After an edit, the engine's value is ignored this long, since it may be from before. */
const HOLD_MS = 700;

/** @type {Control[]} */
let controls = [];

/**
 * @param {Parameter[]} parameters
 * @param {Send} send
 */
export function showParameters(parameters, send) {
  const shapes = parameters.map((parameter) => ({ ...parameter, value: parameter.value.length, text: undefined }));
  rebuild(byId("parameters"), shapes, () => {
    controls = parameters.map((parameter) => new Control(parameter, send));
    return controls.map(({ element }) => element);
  });
  controls.forEach((control, index) => control.follow(parameters[index]));
}

/** One parameter's inputs. */
class Control {
  /** @type {{ input: HTMLElement, show: () => void }[]} */
  #views = [];
  /** @type {HTMLElement | undefined} A number that is half typed. */
  #typing;
  #editedAt = -Infinity;
  #isSending = false;
  #isUnsent = false;
  #parameter;
  #value;
  #text;
  #send;

  /**
   * @param {Parameter} parameter
   * @param {Send} send
   */
  constructor(parameter, send) {
    this.#parameter = parameter;
    this.#value = parameter.value;
    this.#text = parameter.text;
    this.#send = send;
    const { name, kind, labels, value } = parameter;
    if (labels.length) this.#addMenu();
    else if (kind === "text") this.#addText();
    else if (kind === "toggle") value.forEach((_, index) => this.#addToggle(index));
    else {
      if (kind === "colour" && value.length >= 3) this.#addColour();
      if (value.length === 1) this.#addSlider();
      value.forEach((_, index) => this.#addNumber(index));
    }
    const inputs = this.#views.map(({ input }) => input);
    this.element = html("div", { class: "parameter" }, html("span", {}, name), html("div", {}, ...inputs));
  }

  /** @param {Parameter} parameter */
  follow({ value, text }) {
    if (this.#isSending || performance.now() - this.#editedAt < HOLD_MS) return;
    this.#value = value;
    this.#text = text;
    this.#show();
  }

  #show() {
    this.#views.forEach(({ input, show }) => input === this.#typing || show());
  }

  /**
   * Sends one value at a time, so that a drag ends on its last one.
   * @param {number} start
   * @param {number[]} parts
   */
  async #edit(start, parts) {
    this.#value = this.#value.map((part, index) => parts[index - start] ?? part);
    this.#show();
    this.#isUnsent = true;
    if (this.#isSending) return;
    for (this.#isSending = true; this.#isUnsent;) {
      this.#isUnsent = false;
      await this.#send({ command: "set", name: this.#parameter.name, value: this.#text ?? this.#value });
    }
    [this.#isSending, this.#editedAt] = [false, performance.now()];
  }

  /** @param {number} index */
  #label(index) {
    const { name, kind, value } = this.#parameter;
    return value.length > 1
      ? `${name} ${(kind === "colour" ? ["red", "green", "blue", "alpha"] : "xyzw")[index]}`
      : name;
  }

  /** It is sent when it is left or at Enter, so that the audience sees no half-typed word. */
  #addText() {
    const input = html("input", { type: "text", "aria-label": this.#parameter.name });
    input.oninput = () => (this.#typing = input);
    input.onblur = () => (this.#typing = undefined);
    input.onchange = () => {
      this.#typing = undefined;
      this.#text = input.value;
      this.#edit(0, []);
    };
    this.#views.push({ input, show: () => setValue(input, (this.#text ?? "").replaceAll(/\r?\n/g, " ")) });
  }

  #addMenu() {
    const { name, labels } = this.#parameter;
    const input = html(
      "select",
      { "aria-label": name },
      ...labels.map(([label, value]) => html("option", { value }, label)),
    );
    input.onchange = () => this.#edit(0, [Number(input.value)]);
    this.#views.push({ input, show: () => setValue(input, String(this.#value[0])) });
  }

  /** @param {number} index */
  #addToggle(index) {
    const input = html("input", { type: "checkbox", "aria-label": this.#label(index) });
    input.onchange = () => this.#edit(index, [Number(input.checked)]);
    this.#views.push({ input, show: () => (input.checked = this.#value[index] !== 0) });
  }

  #addColour() {
    const input = html("input", { type: "color", "aria-label": this.#parameter.name });
    const hex = (/** @type {number} */ part) =>
      Math.round(255 * Math.max(0, Math.min(part, 1)))
        .toString(16)
        .padStart(2, "0");
    input.oninput = () =>
      this.#edit(
        0,
        [1, 3, 5].map((at) => parseInt(input.value.slice(at, at + 2), 16) / 255),
      );
    this.#views.push({ input, show: () => setValue(input, `#${this.#value.slice(0, 3).map(hex).join("")}`) });
  }

  #addSlider() {
    const { name, kind, range, value } = this.#parameter;
    const reach = Math.max(2 * Math.abs(value[0]), kind === "integer" ? 10 : 1);
    const [min, max] = range ?? [value[0] < 0 ? -reach : 0, reach];
    const step = kind === "integer" ? 1 : "any";
    const input = html("input", { type: "range", min, max, step, "aria-label": name });
    input.oninput = () => this.#edit(0, [input.valueAsNumber]);
    this.#views.push({ input, show: () => setValue(input, String(this.#value[0])) });
  }

  /** @param {number} index */
  #addNumber(index) {
    const step = this.#parameter.kind === "integer" ? 1 : "any";
    const input = html("input", { type: "number", step, "aria-label": this.#label(index) });
    input.oninput = () => (this.#typing = input);
    input.onblur = () => (this.#typing = undefined);
    input.onchange = () => {
      this.#typing = undefined;
      if (Number.isFinite(input.valueAsNumber)) this.#edit(index, [input.valueAsNumber]);
    };
    const rounded = (/** @type {number} */ part) => (Math.abs(part) >= 1 ? part.toFixed(3) : part.toPrecision(3));
    this.#views.push({ input, show: () => setValue(input, String(Number(rounded(this.#value[index])))) });
  }
}

/**
 * Setting an equal value would still move the caret, or close a picker.
 * @param {HTMLInputElement | HTMLSelectElement} input
 * @param {string} value
 */
function setValue(input, value) {
  if (input.value !== value) input.value = value;
}
