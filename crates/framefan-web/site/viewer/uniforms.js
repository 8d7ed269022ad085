// Fills uniform buffers as the engine does.

/** @typedef {{ name: string, kind: string, value: number[] }} Parameter */
/** @typedef {{ kind: "phase", period_ms: number } | { kind: "time_digit", unit_ms: number, base: number }} Dial */
/** @typedef {{ time_wrap: number | null, parameters: Parameter[] }} ShaderRows */
/** @typedef {{ values: number[], dials: [number, Dial][] } | { shader: ShaderRows }} Uniform */
/** @typedef {{ time: number, frame: number, rate: number, date: number[] }} Counters As the engine had them at `time`. */
/** @typedef {{ time: number, delta: number, parameters: Parameter[], counters?: Counters }} Moment */

const UNCOUNTED = { time: 0, frame: 0, rate: 60, date: [2000, 1, 1, 0] };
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
function shaderRows(shader, { width, height }, { time, delta, parameters, counters = UNCOUNTED }) {
  const words = new Int32Array(4 * (STANDARD_ROWS + shader.parameters.length));
  const [floats, since] = [new Float32Array(words.buffer), time - counters.time];
  const [year, month, day, seconds] = counters.date;
  floats.set([width, height, time % (shader.time_wrap ?? Infinity), delta, 0, 0, 0, delta ? 1 / delta : counters.rate]);
  words.set([Math.max(0, counters.frame + Math.round(since * counters.rate)) % 2 ** 31, 0, 1], 4);
  floats.set([year, month, day, seconds + since], 12);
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
