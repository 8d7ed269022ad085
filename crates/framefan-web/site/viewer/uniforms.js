// Fills uniform buffers as the engine does.

/** @typedef {{ name: string, kind: string, value: number[] }} Parameter */
/** @typedef {{ kind: "phase", period_ms: number } | { kind: "time_digit", unit_ms: number, base: number }} Dial */
/** @typedef {{ time_wrap: number | null, parameters: Parameter[] }} ShaderRows */
/** @typedef {{ values: number[], dials: [number, Dial][] } | { shader: ShaderRows }} Uniform */
/** @typedef {{ time: number, delta: number, parameters: Parameter[] }} Moment */

/** Pages count frames by the clock, so that they all agree. */
const FRAMES_PER_SECOND = 60;
const STANDARD_ROWS = 4;

/**
 * @param {Dial} dial
 * @param {number} time
 */
export function readDial(dial, time) {
  if (dial.kind === "phase") return ((1000 * time) % dial.period_ms) / dial.period_ms;
  return Math.floor((1000 * time + 1e-6) / dial.unit_ms) % dial.base;
}

/**
 * @param {Uniform} uniform
 * @param {import("./gl.js").Size} size
 * @param {Moment} moment
 */
export function wordsOf(uniform, size, moment) {
  if ("shader" in uniform) return shaderRows(uniform.shader, size, moment);
  const values = Float32Array.from(uniform.values);
  for (const [index, dial] of uniform.dials) values[index] = readDial(dial, moment.time);
  return new Int32Array(values.buffer);
}

/**
 * @param {ShaderRows} shader
 * @param {import("./gl.js").Size} size
 * @param {Moment} moment
 */
function shaderRows(shader, { width, height }, { time, delta, parameters }) {
  const words = new Int32Array(4 * (STANDARD_ROWS + shader.parameters.length));
  const [floats, date] = [new Float32Array(words.buffer), new Date()];
  const seconds = 3600 * date.getHours() + 60 * date.getMinutes() + date.getSeconds() + date.getMilliseconds() / 1000;
  floats.set([
    width,
    height,
    time % (shader.time_wrap ?? Infinity),
    delta,
    0,
    0,
    0,
    delta ? 1 / delta : FRAMES_PER_SECOND,
  ]);
  words.set([Math.round(time * FRAMES_PER_SECOND) % 2 ** 31, 0, 1], 4);
  floats.set([date.getFullYear(), date.getMonth() + 1, date.getDate(), seconds], 12);
  shader.parameters.forEach((declared, row) => {
    const { value } = parameters.find(({ name }) => name === declared.name) ?? declared;
    const start = 4 * (STANDARD_ROWS + row);
    if (declared.kind === "toggle")
      words.set(
        value.map((part) => Number(part !== 0)),
        start,
      );
    else (declared.kind === "integer" ? words : floats).set(value, start);
  });
  return words;
}
