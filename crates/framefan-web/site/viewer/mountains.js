// The nebula's one mesh, which the engine builds on the CPU too. A test holds the two pictures together.

import { readDial } from "./uniforms.js";

/**
 * @typedef {object} Mountains
 * @property {{ near: number, base: number, height: number, foot: number }[]} ridges
 * @property {number} segments
 * @property {number} line_width
 * @property {number} brightness
 * @property {import("./uniforms.js").Dial} phase
 */

export const VERTEX_FLOATS = 5;
/** A segment's two triangles, as its right side or not, and its foot or not. */
const CORNERS = [
  [0, 0],
  [0, 1],
  [1, 0],
  [0, 1],
  [1, 0],
  [1, 1],
];

/**
 * @param {Mountains} mountains
 * @param {number} time
 * @param {Float32Array} vertices
 */
export function buildMountains({ ridges, segments, line_width: lineWidth, brightness, phase: dial }, time, vertices) {
  const phase = readDial(dial, time);
  const across = Array.from({ length: segments + 1 }, (_, column) => (2 * column) / segments - 1);
  let end = 0;
  for (const { near, base, height, foot } of ridges) {
    const crests = across.map((x) => base + height * level(x, near, phase));
    for (let segment = 0; segment < segments; segment++) {
      for (const [isRight, isFoot] of CORNERS) {
        const crest = crests[segment + isRight];
        const y = isFoot ? foot : crest + 2 * lineWidth;
        vertices[end++] = across[segment + isRight];
        vertices[end++] = y;
        vertices[end++] = (crest - y) / lineWidth;
        vertices[end++] = near;
        vertices[end++] = brightness;
      }
    }
  }
}

/**
 * @param {number} x
 * @param {number} near
 * @param {number} phase
 */
function level(x, near, phase) {
  const spread = x / (0.75 + 0.5 * near);
  /** @type {(across: number, turns: number, lag: number) => number} */
  const wave = (across, turns, lag) => Math.sin(spread * across + 2 * Math.PI * phase * turns + near * lag);
  const peaks = (1 - Math.abs(wave(4.3, 40, 3))) * (0.6 + 0.4 * wave(2.1, -95, 5));
  const detail = 0.22 * (1 - Math.abs(wave(13, -110, 7))) + 0.07 * (1 - Math.abs(wave(37, 170, 17)));
  return (peaks * 0.8 + detail) * (0.22 + 0.9 * x * x);
}
