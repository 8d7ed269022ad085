// A show's outputs, and lining a projector up while the wall follows.

import { latestOnly, send } from "../console/commands.js";
import { live } from "../console/live.js";
import { Panel, button } from "../console/parts.js";
import { LivePicture } from "../console/pictures.js";
import { Component, h } from "../vendor/preact.js";
import { canvasSize, change, orAlert, put, save, studio, valueAt } from "./document.js";
import { draggable, percent, stageStyle } from "./drag.js";
import { append, form } from "./form.js";
import { perspective } from "./geometry.js";
import { List, choose, chosenIn, ofArray } from "./list.js";

const SQUARE = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
];
const MESHES = [3, 5, 9];
/** @type {Record<string, string[]>} By the key that makes an output what it is. */
const KINDS = {
  record: ["name", "record", "armed", "codec", "size", "segment"],
  stream: ["name", "stream", "armed", "bitrate", "size"],
  share: ["name", "share", "transport", "crop"],
  monitor: ["name", "monitor", "fit", "crop", "rotate", "brightness", "lut"],
  window: ["name", "monitor", "size", "position", "fit", "crop", "grid"],
};

export function Outputs() {
  const all = /** @type {any[]} */ (valueAt(["outputs"]) ?? []);
  const [names, current] = [studio.document?.outputs ?? [], chosenIn("outputs", all.length)];
  const kindOf = (/** @type {any} */ output) => Object.keys(KINDS).find((key) => key in output) ?? "window";
  const entries = all.map((output, index) => [
    h("b", {}, names[index]),
    h("small", {}, output.grid ? `a grid of ${output.grid}` : kindOf(output)),
  ]);
  /** @param {string} label @param {(name: string) => object} make */
  const adder = (label, make) => {
    let number = 1;
    while (names.includes(`${label}-${number}`)) number++;
    const name = `${label}-${number}`;
    return button(
      `Add a ${label}`,
      async () => (await append(["outputs"], { name, ...make(name) })) && choose("outputs", all.length),
    );
  };
  return h(
    "div",
    { class: "thirds" },
    h(
      List,
      {
        name: "outputs",
        title: "Outputs",
        entries,
        note: !all.length && "With none, one window opens",
        ...ofArray(["outputs"]),
      },
      adder("window", () => ({})),
      adder("recording", (name) => ({ record: `${name}.mkv`, armed: true })),
      adder("stream", (name) => ({ stream: `rtmp://localhost/live/${name}`, armed: true })),
      adder("sender", (name) => ({ share: name })),
    ),
    current >= 0 && [
      h(Alignment, { key: `${current} ${names[current]}`, index: current, name: names[current] }),
      h(Panel, { id: "output", title: "Output" }, form(["outputs", current], "Output", KINDS[kindOf(all[current])])),
    ],
  );
}

/** @extends {Component<{ index: number, name: string }, { movesMesh?: boolean, dragged?: { key: string, value: any } }>} */
class Alignment extends Component {
  #adjust = latestOnly();

  /** @param {string} key @returns {any} */
  #value(key) {
    return this.state.dragged?.key === key ? this.state.dragged.value : valueAt(["outputs", this.props.index, key]);
  }

  /**
   * The wall follows by command, and the file gets where the drag ends.
   * @param {string} key
   * @param {(delta: number[]) => unknown} moved Its value after a move, in shares of the output.
   * @param {number[]} size
   * @returns {import("./drag.js").Drag}
   */
  #begin(key, moved, size) {
    const [{ index, name }, mark] = [this.props, studio.shifts];
    const adjust = (/** @type {unknown} */ value) =>
      this.#adjust({ command: "adjust", output: name, name: key, value: JSON.stringify(value) });
    const before = moved([0, 0]);
    let [dragged, following] = [{ key, value: before }, Promise.resolve()];
    return {
      move: (delta) => {
        this.setState({ dragged: (dragged = { key, value: moved(delta.map((part, axis) => part / size[axis])) }) });
        if (this.#isOpen()) following = adjust(dragged.value);
      },
      end: async (isKept) => {
        await following;
        const isSaved = isKept && (await orAlert(save([put(["outputs", index, key], dragged.value)], mark)));
        if (!isSaved && this.#isOpen()) await adjust(before);
        if (this.state.dragged === dragged) this.setState({ dragged: undefined });
      },
    };
  }

  #isOpen() {
    const { name } = this.props;
    return Boolean(
      live.state?.health.some(
        (entry) => entry.subject === "output" && entry.name === name && entry.state !== "failing",
      ),
    );
  }

  /** @param {number[]} size */
  #handles(size) {
    /** @type {number[][]} */
    const corners = this.#value("corners") ?? SQUARE;
    const { forward, back } = perspective(corners);
    /** @type {(point: number[], delta: number[]) => number[]} */
    const plus = (point, delta) => point.map((part, axis) => part + delta[axis]);
    const rounded = (/** @type {number[]} */ point) => point.map((part) => Number(part.toFixed(4)));
    /** @type {(label: string, point: number[], key: string, moved: (delta: number[]) => unknown) => import("../console/parts.js").Children} */
    const handle = (label, [x, y], key, moved) =>
      h("span", {
        class: "handle point",
        tabindex: 0,
        role: "button",
        "aria-label": label,
        style: { left: percent(x), top: percent(y) },
        ...draggable(() => this.#begin(key, moved, size), size),
      });
    /** @type {number[][][]} */
    const mesh = this.#value("mesh");
    if (!this.state.movesMesh || !Array.isArray(mesh)) {
      return corners.map((corner, at) =>
        handle(`Corner ${at + 1}`, corner, "corners", (delta) =>
          corners.map((own) => (own === corner ? rounded(plus(own, delta)) : own)),
        ),
      );
    }
    return mesh.flatMap((points, row) =>
      points.map((point, column) =>
        handle(`Point ${column + 1}, ${row + 1}`, forward(point), "mesh", (delta) =>
          mesh.map((points) => points.map((own) => (own === point ? rounded(back(plus(forward(own), delta))) : own))),
        ),
      ),
    );
  }

  render() {
    const { index, name } = this.props;
    const at = ["outputs", index];
    if (valueAt([...at, "grid"]))
      return h(
        Panel,
        { id: "alignment", title: "Lining up" },
        h("p", { class: "quiet" }, "Projectors that are lined up one by one need an output each, and no grid."),
      );
    const own = live.stats?.outputs.find((output) => output.name === name)?.size;
    const size = own?.width && own.height ? [own.width, own.height] : canvasSize();
    const [hasMesh, { movesMesh }] = [Array.isArray(this.#value("mesh")), this.state];
    const pattern =
      live.state?.adjustments.find((own) => own.output === name && own.name === "pattern")?.value ?? "off";
    const patterns = ["off", "grid", "mesh", "white"].map((value) =>
      button(
        value === "off" ? "Show" : `Pattern: ${value}`,
        () => send({ command: "adjust", output: name, name: "pattern", value }),
        { "aria-pressed": value === pattern, disabled: !this.#isOpen() },
      ),
    );
    const newMesh = (/** @type {number} */ count) => {
      const shares = Array.from({ length: count }, (_, step) => step / (count - 1));
      const add = async () =>
        (await change(
          put(
            [...at, "mesh"],
            shares.map((y) => shares.map((x) => [x, y])),
          ),
        )) && this.setState({ movesMesh: true });
      return button(`New ${count}×${count} mesh`, add);
    };
    const key = movesMesh && hasMesh ? "mesh" : "corners";
    const picture = this.#isOpen()
      ? h(LivePicture, { label: "The output's picture", output: name })
      : h("div", { class: "picture" }, h("p", {}, "This output is not open"));
    return h(
      Panel,
      { id: "alignment", title: "Lining up", note: "Drag a point, or move it with the arrow keys" },
      h(
        "div",
        { class: "stage-room" },
        h("div", { class: "stage", style: stageStyle(size) }, picture, this.#handles(size)),
      ),
      h(
        "div",
        { class: "actions" },
        button("Corners", () => this.setState({ movesMesh: false }), { "aria-pressed": key === "corners" }),
        hasMesh
          ? button("Mesh", () => this.setState({ movesMesh: true }), { "aria-pressed": key === "mesh" })
          : MESHES.map(newMesh),
        button(`Reset the ${key}`, () => change(put([...at, key], undefined)), {
          disabled: this.#value(key) === undefined,
        }),
      ),
      h("div", { class: "actions" }, patterns),
    );
  }
}
