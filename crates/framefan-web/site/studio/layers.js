// A clip's layers: on its picture, in their order, and each one's keys.

import { Panel, button } from "../console/parts.js";
import { StillPicture } from "../console/pictures.js";
import { Component, h } from "../vendor/preact.js";
import { canvasSize, change, orAlert, put, save, studio, valueAt } from "./document.js";
import { draggable, percent, stageStyle } from "./drag.js";
import { form } from "./form.js";
import { dragRect } from "./geometry.js";
import { List, choose, chosenIn, ofArray } from "./list.js";
import { PLAYABLE, chooseMedia } from "./media.js";
import { Playlist, isPlaylist } from "./playlist.js";

/** In pixels of the screen. */
const SNAP = 8;
const HANDLES = [-1, 0, 1].flatMap((y) => [-1, 0, 1].map((x) => [x, y])).filter(([x, y]) => x || y);
/** These go from a clip to its lowest layer, when it gets layers. */
const OF_SOURCE = ["source", "set", "in", "out", "end", "each", "fade", "transition", "shuffle"];
const OF_TEXT = ["text", "size", "color", "font", "bold", "align", "background", "scroll"];
const TEXT_ONLY = [...OF_TEXT, "text_file", "valign", "wrap", "shrink", "outline", "outline_color", "padding"];

/** @param {string} clip @returns {any[]} */
const layersOf = (clip) => valueAt(["clips", clip, "layers"]) ?? [];
/** @param {any} layer */
const titleOf = (layer) => layer.name ?? layer.text ?? layer.source ?? layer.text_file ?? "layer";

/** @extends {Component<{ clip: string }, { dragged?: { index: number, rect: number[], guides: (number | undefined)[] } }>} */
export class Stage extends Component {
  /** A grid's tiles have none. */
  #rects() {
    const whole = valueAt(["clips", this.props.clip, "grid"]) ? undefined : [0, 0, ...canvasSize()];
    return layersOf(this.props.clip).map((layer, index) =>
      this.state.dragged?.index === index ? this.state.dragged.rect : (layer.rect ?? whole),
    );
  }

  /** @param {number} index @param {number[]} handle */
  #begin(index, handle) {
    const [rects, mark] = [this.#rects(), studio.shifts];
    const others = [[0, 0, ...canvasSize()], ...rects.filter((rect, other) => rect && other !== index)];
    let dragged = this.state.dragged;
    return {
      /** @type {import("./drag.js").Drag["move"]} */
      move: (delta, pixel) =>
        this.setState({
          dragged: (dragged = { index, ...dragRect(rects[index], handle, delta, others, SNAP * pixel) }),
        }),
      end: async (/** @type {boolean} */ isKept) => {
        if (isKept)
          await orAlert(save([put(["clips", this.props.clip, "layers", index, "rect"], dragged?.rect)], mark));
        if (this.state.dragged === dragged) this.setState({ dragged: undefined });
      },
    };
  }

  render() {
    const { clip } = this.props;
    const [size, layers, list] = [canvasSize(), layersOf(clip), `layers of ${clip}`];
    const frames = this.#rects().map((rect, index) => {
      if (!rect) return null;
      const isChosen = index === chosenIn(list, layers.length);
      const [left, top, width, height] = rect.map((/** @type {number} */ part, /** @type {number} */ at) =>
        percent(part / size[at % 2]),
      );
      const handles =
        isChosen &&
        HANDLES.map(([x, y]) => {
          const keys =
            x > 0 && y > 0 ? { tabindex: 0, role: "button", "aria-label": `Size ${titleOf(layers[index])}` } : {};
          return h("span", {
            class: "handle",
            style: {
              left: percent((x + 1) / 2),
              top: percent((y + 1) / 2),
              cursor: `${["n", "", "s"][y + 1]}${["w", "", "e"][x + 1]}-resize`,
            },
            ...keys,
            ...draggable(() => this.#begin(index, [x, y]), size),
          });
        });
      const attributes = {
        class: isChosen ? "frame chosen" : "frame",
        tabindex: 0,
        role: "group",
        "aria-label": `Move ${titleOf(layers[index])}`,
      };
      const style = { left, top, width, height };
      return h(
        "div",
        {
          ...attributes,
          style,
          onFocus: () => choose(list, index),
          ...draggable(() => this.#begin(index, [0, 0]), size),
        },
        handles,
      );
    });
    const guides = this.state.dragged?.guides.map(
      (line, axis) =>
        line !== undefined &&
        h("span", { class: `guide ${"xy"[axis]}`, style: { [axis ? "top" : "left"]: percent(line / size[axis]) } }),
    );
    const url = `/page/edit/still?${new URLSearchParams({ clip, revision: studio.document?.revision ?? "" })}`;
    return h(
      "div",
      { class: "stage-room" },
      h(
        "div",
        { class: "stage", style: stageStyle(size) },
        h(StillPicture, { label: "The clip's picture", url }),
        frames,
        guides,
      ),
    );
  }
}

/** @param {{ clip: string }} props */
export function Layers({ clip }) {
  const [at, layers, name] = [["clips", clip, "layers"], layersOf(clip), `layers of ${clip}`];
  const [current, [width, height]] = [chosenIn(name, layers.length), canvasSize()];
  /** @param {object} layer @param {number[]} shares */
  const add = async (layer, shares) => {
    const own = Object.entries(valueAt(["clips", clip])).filter(([key]) => !layers.length && OF_SOURCE.includes(key));
    const isTile = valueAt(["clips", clip, "grid"]) && "source" in layer;
    const rect = shares.map((share, index) => Math.round(share * (index % 2 ? height : width)));
    const added = [...(own.length ? [Object.fromEntries(own)] : []), isTile ? layer : { ...layer, rect }];
    const inserts = added.map((value, index) => ({
      op: /** @type {const} */ ("insert"),
      at: [...at, layers.length + index],
      value,
    }));
    if (await change(...own.map(([key]) => put(["clips", clip, key], undefined)), ...inserts))
      choose(name, layers.length + added.length - 1);
  };
  const entries = layers.map((layer) => [
    h("b", {}, titleOf(layer)),
    layer.name && h("small", {}, layer.text ?? layer.source),
  ]);
  const source = layers[current]?.source;
  const isText = source === undefined;
  const keys = isText
    ? [...OF_TEXT, "name", "rect", "opacity"]
    : ["source", ...(isPlaylist(source) ? ["each", "fade"] : []), "name", "rect", "opacity", "fit", "mode", "effects"];
  return h(
    "div",
    { class: "column" },
    h(
      List,
      {
        name,
        title: "Layers",
        entries,
        isReversed: true,
        note: layers.length > 1 && "The top one first",
        ...ofArray(at),
      },
      button("Add text", () => add({ text: "Text" }, [0.1, 0.7, 0.8, 0.2])),
      button("Add media…", () => chooseMedia(PLAYABLE, (source) => add({ source }, [0.3, 0.3, 0.4, 0.4]))),
    ),
    current >= 0 &&
      h(Panel, { id: "layer", title: "Layer" }, form([...at, current], "Layer", keys, isText ? OF_SOURCE : TEXT_ONLY)),
    isPlaylist(source) && h(Playlist, { key: `${clip} ${current} ${source}`, at: [...at, current, "source"] }),
  );
}
