// Dragging on a stage, by pointer or by arrow keys.

/** Keys that follow each other within this time are one drag. */
const KEYS_MS = 400;
/** A pointer that has moved less has only clicked. */
const SLACK = 3;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @typedef {object} Drag
 * @property {(delta: number[], pixel: number) => void} move With how large a pixel of the screen is, or 0 for no snapping.
 * @property {(isKept: boolean) => void} end
 */

/** @type {{ drag: Drag, delta: number[], timer: number, target: unknown } | undefined} */
let keyed;

function endKeys() {
  clearTimeout(keyed?.timer);
  keyed?.drag.end(true);
  keyed = undefined;
}

/**
 * The handlers for an element inside a `.stage`.
 * @param {() => Drag} begin
 * @param {number[]} size Of the stage, in the units of a drag. An arrow moves by one of those, or with Shift by ten.
 */
export function draggable(begin, size) {
  return {
    /** @param {PointerEvent} down */
    onPointerDown(down) {
      const element = /** @type {HTMLElement} */ (down.currentTarget);
      const box = element.closest(".stage")?.getBoundingClientRect();
      if (down.button !== 0 || !box || element.closest(":disabled")) return;
      down.stopPropagation();
      endKeys();
      /** @type {Drag | undefined} */
      let drag;
      element.setPointerCapture(down.pointerId);
      element.onpointermove = ({ clientX, clientY, altKey }) => {
        const [x, y] = [clientX - down.clientX, clientY - down.clientY];
        if (!drag && Math.hypot(x, y) < SLACK) return;
        (drag ??= begin()).move(
          [(x * size[0]) / box.width, (y * size[1]) / box.height],
          altKey ? 0 : size[0] / box.width,
        );
      };
      element.onpointerup = element.onpointercancel = ({ type }) => {
        element.onpointermove = element.onpointerup = element.onpointercancel = null;
        drag?.end(type === "pointerup");
      };
    },
    /** @param {KeyboardEvent} event */
    onKeyDown(event) {
      const way = ARROWS[event.key];
      if (!way || /** @type {Element} */ (event.currentTarget).closest(":disabled")) return;
      event.preventDefault();
      event.stopPropagation();
      if (keyed?.target !== event.currentTarget) endKeys();
      keyed ??= { drag: begin(), delta: [0, 0], timer: 0, target: event.currentTarget };
      keyed.delta = keyed.delta.map((part, axis) => part + way[axis] * (event.shiftKey ? 10 : 1));
      keyed.drag.move(keyed.delta, 0);
      clearTimeout(keyed.timer);
      keyed.timer = setTimeout(endKeys, KEYS_MS);
    },
  };
}

/** @param {number} share */
export const percent = (share) => `${100 * share}%`;

/** A stage is as large as fits, in the shape of what it shows. @param {number[]} size */
export const stageStyle = ([width, height]) => ({
  aspectRatio: `${width} / ${height}`,
  maxWidth: `${(56 * width) / height}vh`,
});
