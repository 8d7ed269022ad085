import { save } from "./pictures.js";

const INPUTS = [
  { NAME: "level", TYPE: "float", DEFAULT: 1, MIN: 0, MAX: 1 },
  { NAME: "invert", TYPE: "bool", DEFAULT: false },
  { NAME: "order", TYPE: "long", DEFAULT: 0, VALUES: [0, 1], LABELS: ["Plain", "<b>Swapped</b>"] },
  { NAME: "tint", TYPE: "color", DEFAULT: [1, 0.4, 0, 1] },
];

/** A flat picture with one parameter of each kind. It is [255, 102, 0] until one is set. */
export const LAMP = save(
  "lamp.fs",
  `/*${JSON.stringify({ INPUTS })}*/
  void main() {
    vec3 colour = level * (order == 1 ? tint.bgr : tint.rgb);
    gl_FragColor = vec4(invert ? 1.0 - colour : colour, 1.0);
  }`,
);
