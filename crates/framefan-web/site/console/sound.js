import { h } from "../vendor/preact.js";
import { Dragged } from "./inputs.js";
import { live } from "./live.js";
import { slider } from "./parameters.js";
import { Panel } from "./parts.js";

const FLOOR_DB = -60;

/** @param {number} amplitude */
const decibels = (amplitude) => 20 * Math.log10(amplitude);

/** @param {{ state: import("./api.js").State }} props */
export function Sound({ state: { volume, levels, parameters } }) {
  const meters = ["Left", "Right"].map((side, index) => {
    const value = Math.max(FLOOR_DB, decibels(live.isOnline ? levels[index] : 0));
    return h("meter", { min: FLOOR_DB, max: 0, low: -9, high: -1, optimum: -20, value, "aria-label": `${side} level` });
  });
  const master = h(Dragged, {
    value: volume,
    command: (text) => ({ command: "volume", value: Number(text) }),
    attributes: { min: 0, max: 1, step: 0.01, "aria-label": "Volume" },
  });
  const names = new Set(parameters.map(({ name }) => name));
  const ofLayers = parameters.flatMap((parameter) => {
    const layer = parameter.name.match(/^([^.]+)\.volume$/)?.[1];
    return layer && !names.has(`${layer}.text`)
      ? [fader(layer, parameter.value[0], slider(parameter, `Volume of ${layer}`))]
      : [];
  });
  return h(
    Panel,
    { id: "sound", title: "Sound" },
    h("div", { class: "meters" }, meters),
    fader("Volume", volume, master),
    ofLayers,
  );
}

/** @param {string} name @param {number} amplitude @param {import("./parts.js").Children} input */
function fader(name, amplitude, input) {
  const figure = h("output", { "aria-live": "off" }, amplitude > 0 ? `${decibels(amplitude).toFixed(0)} dB` : "Off");
  return h("div", { class: "parameter", key: name }, h("span", {}, name), h("div", {}, input, figure));
}
