// The panels for running a show.

import { h } from "../vendor/preact.js";
import { Cues } from "./cues.js";
import { TimelineGraph } from "./graph.js";
import { Errors, Feeds, Nodes, Problems } from "./health.js";
import { live, lockedBecause } from "./live.js";
import { Outputs, Recorders, Smoothing } from "./outputs.js";
import { Parameters } from "./parameters.js";
import { Kept } from "./parts.js";
import { Pictures } from "./pictures.js";
import { Sound } from "./sound.js";

/** @param {{ state: import("./api.js").State }} props */
export function Run({ state }) {
  const { graph, stats, isOnline } = live;
  const { timeline, health, parameters } = state;
  /** @type {(on: unknown[], draw: () => import("./parts.js").Children) => import("./parts.js").Children} */
  const kept = (on, draw) => h(Kept, { on, draw });
  return h(
    "main",
    { id: "run" },
    h(
      "fieldset",
      { disabled: Boolean(lockedBecause()) },
      h(
        "div",
        { class: "column" },
        h(Pictures, { state }),
        h(Sound, { state }),
        timeline && graph && graph.clips.length > 0 && h(TimelineGraph, { timeline, graph }),
        kept([health, state.streams], () => h(Feeds, { state })),
      ),
      h(
        "div",
        { class: "column" },
        timeline && graph && h(Cues, { timeline, graph }),
        kept([health], () => h(Problems, { health })),
        kept([parameters, isOnline], () => h(Parameters, { parameters })),
        kept([state.cluster], () => state.cluster && h(Nodes, state.cluster)),
        h(Recorders, { state }),
        kept(
          [stats, health, state.blackout_outputs, state.frozen_outputs],
          () => stats && h(Outputs, { state, stats }),
        ),
        stats?.smoothing && h(Smoothing, stats.smoothing),
        kept([state.errors], () => h(Errors, { errors: state.errors })),
      ),
    ),
  );
}
