// The HTTP API, as openapi.json describes it.

/**
 * @typedef {{ name: string, kind: string, value: number[], text?: string, labels: [string, number][], range: number[] | null }} Parameter
 * @typedef {{ from: string, to: string, label: string, cue: string | null }} Edge
 * @typedef {{ name: string, clip: string | null }} ListedCue
 * @typedef {{ clips: string[], links: Edge[], cues: string[], cue_list: ListedCue[] }} Graph
 * @typedef {{ subject: string, name: string, state: string, cause: string | null, since: number }} HealthEntry
 * @typedef {{ p50: number, p99: number }} Spread
 * @typedef {{ main: number, generated: number, repeated: number, step: string, reserve: number, added_latency_ms: Spread }} Smoothing
 * @typedef {{ command: string, name?: string, value?: unknown, output?: string, wait?: boolean }} Command
 * @typedef {{ name: string, is_up: boolean, show: string | null, version: string | null, clip: string | null, fps: number, offset: number, errors: string[] }} Node
 *
 * @typedef {object} Timeline
 * @property {string} clip
 * @property {number} clip_time
 * @property {number | null} clip_length
 * @property {string | null} previous
 * @property {number} progress
 * @property {string[]} waiting
 * @property {string | null} cue
 * @property {string | null} standby
 *
 * @typedef {object} State
 * @property {string} source
 * @property {number} time
 * @property {number | null} length
 * @property {boolean} paused
 * @property {boolean} blackout
 * @property {boolean} frozen
 * @property {number} volume
 * @property {number[]} levels
 * @property {string[]} blackout_outputs
 * @property {string[]} frozen_outputs
 * @property {{ output: string, name: string, value: string }[]} adjustments
 * @property {{ name: string, is_stream: boolean, is_on: boolean, file: string | null }[]} recorders
 * @property {{ name: string, state: string, cause: string | null }[]} streams
 * @property {{ is_connected: boolean, node: Node, nodes: Node[] }} [cluster]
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

/** The request may or may not have been carried out. */
export class NoAnswer extends Error {}

/**
 * Throws the server's reason if it refuses.
 * @param {string} path
 * @param {object} [body]
 * @param {number} patienceMs
 * @returns {Promise<any>}
 */
export async function request(path, body, patienceMs = 15000) {
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, { ...post, signal: AbortSignal.timeout(patienceMs) }).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  // A proxy's own refusal tells nothing of what Framefan did.
  if (!response || (!response.ok && !answer?.error)) throw new NoAnswer("Framefan has not answered");
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
