// Where a dragged layer or point comes to lie.

/** @typedef {number[]} Rect Left, top, width and height. */

/**
 * Moves a rect or some of its edges, and snaps those to the nearest lines within `reach`.
 * @param {Rect} rect
 * @param {number[]} handle For each axis: -1 drags the near edge, 1 the far one, and 0 neither. With both 0, all of it moves.
 * @param {number[]} delta
 * @param {Rect[]} others Their edges and middles are the lines.
 * @param {number} reach
 */
export function dragRect(rect, handle, delta, others, reach) {
  const result = [...rect];
  const isWhole = handle.every((side) => side === 0);
  const guides = [0, 1].map((axis) => {
    if (!isWhole && handle[axis] === 0) return undefined;
    const marks = (/** @type {Rect} */ own) => [0, 0.5, 1].map((share) => own[axis] + share * own[axis + 2]);
    const moving = isWhole ? marks(rect) : [marks(rect)[handle[axis] + 1]];
    const pairs = others
      .flatMap(marks)
      .flatMap((line) => moving.map((mark) => ({ line, gap: line - mark - delta[axis] })));
    const [nearest] = pairs
      .filter(({ gap }) => Math.abs(gap) < reach)
      .sort((a, b) => Math.abs(a.gap) - Math.abs(b.gap));
    const shift = Math.round(delta[axis] + (nearest?.gap ?? 0));
    const size = isWhole ? rect[axis + 2] : Math.max(1, rect[axis + 2] + handle[axis] * shift);
    result[axis] += isWhole ? shift : handle[axis] < 0 ? rect[axis + 2] - size : 0;
    result[axis + 2] = size;
    return nearest?.line;
  });
  return { rect: result, guides };
}

/**
 * The perspective map that takes the unit square to four corners, clockwise from the top left, and its inverse.
 * @param {number[][]} corners
 */
export function perspective([[x0, y0], [x1, y1], [x2, y2], [x3, y3]]) {
  const [sumX, sumY] = [x0 - x1 + x2 - x3, y0 - y1 + y2 - y3];
  const area = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2);
  const g = (sumX * (y3 - y2) - sumY * (x3 - x2)) / area;
  const k = (sumY * (x1 - x2) - sumX * (y1 - y2)) / area;
  const [a, b, d, e] = [x1 - x0 + g * x1, x3 - x0 + k * x3, y1 - y0 + g * y1, y3 - y0 + k * y3];
  return {
    /** @param {number[]} point */
    forward: ([u, v]) => [a * u + b * v + x0, d * u + e * v + y0].map((part) => part / (g * u + k * v + 1)),
    /** @param {number[]} point */
    back([x, y]) {
      const [p, q, r, s] = [a - g * x, b - k * x, d - g * y, e - k * y];
      return [(x - x0) * s - q * (y - y0), p * (y - y0) - r * (x - x0)].map((part) => part / (p * s - q * r));
    },
  };
}
