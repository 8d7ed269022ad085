// Inputs that show the confirmed value, except while someone is changing them.

import { Component, h } from "../vendor/preact.js";
import { latestOnly, showAlert } from "./commands.js";
import { live } from "./live.js";
import { inputOf } from "./parts.js";

/**
 * @typedef {object} TextProps
 * @property {string} value
 * @property {(text: string, mark: unknown) => Promise<string>} commit Gives what is wrong, or throws it.
 * @property {unknown} [mark] What it is when typing begins goes to `commit`.
 * @property {string} [problem] What is wrong with the value as it stands.
 * @property {boolean} [leaves] Whether Enter gives the keys back to the shortcuts.
 * @property {boolean} [hasLines]
 * @property {Record<string, unknown>} attributes
 */

/**
 * Its text is sent at Enter or when it is left, so that the audience sees no half-typed word.
 * @extends {Component<TextProps, { draft?: string, message?: string }>}
 */
export class TextField extends Component {
  /** @type {unknown} */
  #mark;
  /** @type {string | undefined} */
  #tried;

  async #commit(leaves = false) {
    const { draft } = this.state;
    if (draft === undefined) return leaves && this.#leave();
    this.#tried = draft;
    const attempt = async () => this.props.commit(draft, this.#mark);
    const message = await attempt().catch((error) => error.message);
    this.#mark = this.props.mark;
    if (message && !this.base) return showAlert(`${this.props.attributes["aria-label"]} is not changed: ${message}`);
    if (this.state.draft !== draft) return;
    this.setState({ draft: message ? draft : undefined, message });
    if (leaves && !message) this.#leave();
  }

  get #input() {
    return /** @type {HTMLInputElement | undefined} */ (this.base?.firstChild ?? undefined);
  }

  #leave() {
    this.#input?.blur();
  }

  /** Whether the next key would replace the whole of the confirmed value. */
  getSnapshotBeforeUpdate() {
    const input = this.#input;
    const isFocused = input !== undefined && input === document.activeElement;
    return isFocused && input.selectionStart === 0 && input.selectionEnd === input.value.length;
  }

  /**
   * A new value takes the selection away, and what is typed next would be added to it.
   * @param {TextProps} before @param {unknown} _ @param {boolean} wasSelected
   */
  componentDidUpdate(before, _, wasSelected) {
    if (wasSelected && this.state.draft === undefined && before.value !== this.props.value) this.#input?.select();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.isComposing) return;
    if (event.key === "Escape")
      this.setState({ draft: undefined, message: "" }, () => this.props.leaves && this.#leave());
    if (event.key !== "Enter" || (this.props.hasLines && event.shiftKey)) return;
    event.preventDefault();
    this.#commit(this.props.leaves);
  }

  render() {
    const { value, mark, problem, hasLines, attributes } = this.props;
    // Run shows only what the show has confirmed. What is typed in Build outlasts a gap in the link.
    if (!live.isOnline && this.props.leaves && this.state.draft !== undefined)
      this.setState({ draft: undefined, message: "" });
    const message = this.state.message || problem;
    const onInput = (/** @type {Event} */ event) => {
      if (this.state.draft === undefined) this.#mark = mark;
      this.#tried = undefined;
      this.setState({ draft: inputOf(event).value });
    };
    // A field that is taken away, or whose window goes behind another, has not been left.
    const onBlur = (/** @type {Event} */ event) => {
      const input = inputOf(event);
      queueMicrotask(
        () =>
          input.isConnected && document.activeElement !== input && this.#tried !== this.state.draft && this.#commit(),
      );
    };
    const own = {
      onInput,
      onBlur,
      onKeyDown: this.#press.bind(this),
      value: this.state.draft ?? value,
      "aria-invalid": Boolean(message),
    };
    const input = hasLines
      ? h("textarea", { rows: 2, ...own, ...attributes })
      : h("input", { type: "text", autocomplete: "off", ...own, ...attributes });
    return h(
      "span",
      { class: "text-field" },
      input,
      message && h("small", { class: "mistake", role: "alert" }, message),
    );
  }
}

/**
 * @typedef {object} DragProps
 * @property {string | number} value
 * @property {(text: string) => import("./api.js").Command} command
 * @property {boolean} [waitsForRelease]
 * @property {Record<string, unknown>} attributes
 */

/**
 * A slider or a colour picker. It follows the hand, and then the show again.
 * @extends {Component<DragProps, { draft?: string }>}
 */
export class Dragged extends Component {
  #send = latestOnly();

  /** @param {string} draft @param {boolean} isReleased */
  async #move(draft, isReleased) {
    this.setState({ draft });
    if (!isReleased && this.props.waitsForRelease) return;
    await this.#send(this.props.command(draft));
    if (this.state.draft === draft) this.setState({ draft: undefined });
  }

  /** Where a slider has no step, Firefox moves it by 1, which may be all of its range. @param {KeyboardEvent} event */
  #press(event) {
    const input = inputOf(event);
    const way = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (!way || input.step !== "any") return;
    event.preventDefault();
    input.valueAsNumber += (way * (Number(input.max) - Number(input.min))) / 100;
    this.#move(input.value, true);
  }

  render() {
    const { value, waitsForRelease, attributes } = this.props;
    return h("input", {
      type: "range",
      ...attributes,
      value: (live.isOnline && this.state.draft) || String(value),
      onInput: (/** @type {Event} */ event) => this.#move(inputOf(event).value, false),
      onKeyDown: this.#press.bind(this),
      onChange: (/** @type {Event} */ event) => waitsForRelease && this.#move(inputOf(event).value, true),
      // A drag that ends where it began is no change.
      onPointerUp: () => waitsForRelease && setTimeout(() => this.setState({ draft: undefined }), 1000),
    });
  }
}
