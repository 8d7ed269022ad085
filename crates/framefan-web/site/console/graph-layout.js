// Places a timeline's clips in columns, by their distance from the first.

/** @typedef {{ from: string, to: string, label: string }} Edge */
/** @typedef {{ column: number, row: number }} Cell */

/** A link from here leaves every clip. */
export const ANY = "*";
/** A larger timeline shows only what is nearest to the current clip. */
export const MOST_CLIPS = 24;

/**
 * Links between the same two clips become one.
 * @param {import("./api.js").Graph} graph
 * @param {string} current
 */
export function layOut({ clips, links }, current) {
  /** @type {Map<string, Map<string, string[]>>} */
  const onward = new Map();
  for (const { from, to, label } of links) {
    const targets = onward.get(from) ?? new Map();
    onward.set(from, targets.set(to, [...(targets.get(to) ?? []), label]));
  }

  /** @type {Map<string, Cell>} */
  const cells = new Map();
  /** @type {number[]} */
  const heights = [];
  const isWhole = clips.length <= MOST_CLIPS;
  const any = onward.has(ANY) ? [ANY] : [];
  for (const root of isWhole ? [...clips.slice(0, 1), ...any, ...clips] : [current, ...any]) {
    const queue = [{ name: root, column: 0 }];
    for (const { name, column } of queue) {
      if (cells.has(name) || (!isWhole && name !== ANY && cells.size >= MOST_CLIPS)) continue;
      cells.set(name, { column, row: heights[column] ?? 0 });
      heights[column] = (heights[column] ?? 0) + 1;
      for (const next of onward.get(name)?.keys() ?? []) queue.push({ name: next, column: column + 1 });
    }
  }

  /** @type {Edge[]} */
  const edges = [...cells.keys()].flatMap((from) =>
    [...(onward.get(from) ?? [])]
      .filter(([to]) => cells.has(to))
      .map(([to, labels]) => ({ from, to, label: labels.join(" | ") })),
  );
  return { cells, edges };
}
