// The HTTP API, as openapi.json describes it.

/**
 * @typedef {{ name: string, kind: string, value: number[], text?: string, labels: [string, number][], range: number[] | null }} Parameter
 * @typedef {{ from: string, to: string, label: string }} Edge
 * @typedef {{ clips: string[], links: Edge[], cues: string[] }} Graph
 * @typedef {{ clip: string, clip_time: number, previous: string | null, progress: number, waiting: string[], cue: string | null, standby: string | null, graph: Graph }} Timeline
 * @typedef {{ subject: string, name: string, state: string, cause: string | null, since: number }} HealthEntry
 * @typedef {{ p50: number, p99: number }} Spread
 * @typedef {{ main: number, generated: number, repeated: number, step: string, reserve: number, added_latency_ms: Spread }} Smoothing
 * @typedef {{ command: string, name?: string, value?: unknown, output?: string, wait?: boolean }} Command
 *
 * @typedef {object} State
 * @property {string} source
 * @property {number} time
 * @property {boolean} paused
 * @property {boolean} blackout
 * @property {boolean} frozen
 * @property {string[]} blackout_outputs
 * @property {string[]} frozen_outputs
 * @property {HealthEntry[]} health
 * @property {string | null} failure
 * @property {Parameter[]} parameters
 * @property {Timeline | null} timeline
 * @property {{ unix_time: number, message: string }[]} errors
 *
 * @typedef {object} Output
 * @property {string} name
 * @property {import("../viewer/gl.js").Size} size
 * @property {boolean} measured
 * @property {number} fps_now
 * @property {number} fps_mean
 * @property {number} fps_p10
 * @property {number[]} recent_intervals_ms
 *
 * @typedef {object} Stats
 * @property {{ name: string }} adapter
 * @property {import("../viewer/gl.js").Size} canvas
 * @property {Spread} render_ms
 * @property {Smoothing | null} smoothing
 * @property {Output[]} outputs
 */

const PATIENCE_MS = 5000;

/**
 * Throws the server's reason if it refuses.
 * @param {string} route
 * @param {Command} [command]
 */
export async function request(route, command) {
  const post = command && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(command),
  };
  const response = await fetch(`/api/v1/${route}`, { ...post, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {
    throw new Error("there is no connection to Framefan");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response.status === 204 ? undefined : response.json();
}
