import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { eventually } from "./eventually.js";
import { FOLDER } from "./show.js";

/** @typedef {import("playwright-core").Page | import("playwright-core").Locator} Visible */

/**
 * @param {number} width
 * @param {number} height
 * @param {(x: number, y: number) => number[]} colourAt
 */
export function paint(width, height, colourAt) {
  const picture = new PNG({ width, height });
  for (let at = 0; at < width * height; at++) {
    picture.data.set([...colourAt(at % width, Math.floor(at / width)), 255], 4 * at);
  }
  return picture;
}

/**
 * Any scaling, shift, flip or swap of channels changes it.
 * @param {number} width
 * @param {number} height
 */
export function checkerboard(width, height) {
  return paint(width, height, (x, y) => [(x + y) % 2 ? 255 : 0, x % 256, y % 256]);
}

/**
 * Writes a file for a show to play, and gives its path.
 * @param {string} name
 * @param {PNG | string} content
 */
export function save(name, content) {
  writeFileSync(join(FOLDER, name), typeof content === "string" ? content : PNG.sync.write(content));
  return join(FOLDER, name);
}

/**
 * The physical pixels on the screen.
 * @param {Visible} visible
 */
export async function look(visible) {
  return PNG.sync.read(await visible.screenshot({ caret: "initial" }));
}

/**
 * @param {PNG} picture
 * @param {number} x
 * @param {number} y
 */
export function pixel({ data, width }, x, y) {
  return [...data.subarray(4 * (y * width + x), 4 * (y * width + x) + 3)];
}

/**
 * The mean difference of a channel, of 255.
 * @param {PNG} a
 * @param {PNG} b
 */
export function difference(a, b) {
  assert.deepEqual([a.width, a.height], [b.width, b.height]);
  const sum = a.data.reduce((sum, value, at) => sum + (at % 4 === 3 ? 0 : Math.abs(value - b.data[at])), 0);
  return sum / (3 * a.width * a.height);
}

/**
 * Waits until `expected` is on the screen, and gives the difference that is left.
 * @param {Visible} visible
 * @param {PNG} expected
 * @param {number} tolerance
 */
export function comesToShow(visible, expected, tolerance = 0) {
  return eventually(async () => {
    const found = difference(await look(visible), expected);
    assert(found <= tolerance, `the picture is off by ${found} on average`);
    return found;
  });
}

/**
 * Waits until the middle has this colour.
 * @param {Visible} visible
 * @param {number[]} colour
 * @param {number} tolerance The console's pictures are JPEG.
 */
export function turns(visible, colour, tolerance = "page" in visible ? 3 : 0) {
  return eventually(async () => {
    const picture = await look(visible);
    const found = pixel(picture, picture.width >> 1, picture.height >> 1);
    assert(
      found.every((part, index) => Math.abs(part - colour[index]) <= tolerance),
      `it is ${found}, not ${colour}`,
    );
  });
}

/**
 * Waits for three pictures that each differ from the one before.
 * @param {Visible} visible
 */
export async function keepsMoving(visible) {
  for (let [count, last] = [0, await look(visible)]; count < 3; count++) {
    last = await eventually(async () => {
      const now = await look(visible);
      assert(difference(now, last) > 0, "the picture stands still");
      return now;
    });
  }
}
