// The console's arithmetic and parsing, with no browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { dragRect, perspective } from "../../site/studio/geometry.js";
import { fromText, toText } from "../../site/studio/values.js";

test("a field's text becomes the value that it means, and comes back", () => {
  for (const [text, kind, value] of /** @type {[string, string, unknown][]} */ ([
    [" ０,５ ", "number", 0.5],
    ["1,2 3，4", "numbers", [1, 2, 3, 4]],
    ["a, b c", "names", ["a", "b c"]],
    ["a", "names", "a"],
    ["0,5", "any", 0.5],
    ["1, 5", "any", [1, 5]],
    ["True", "any", true],
    [
      "[[0,1],[2,3]]",
      "any",
      [
        [0, 1],
        [2, 3],
      ],
    ],
    ["#ff8000", "any", "#ff8000"],
    [" ", "string", undefined],
  ])) {
    assert.deepEqual([fromText(text, kind), fromText(toText(value), kind)], [value, value], text);
  }
  for (const text of ["1.5", "0x10", "1,000"]) assert.throws(() => fromText(text, "integer"));
});

test("a rect snaps only within reach, and keeps its far edge and a size", () => {
  const [rect, canvas] = [[10, 10, 20, 20], [[0, 0, 100, 100]]];
  assert.deepEqual(dragRect(rect, [0, 0], [-8, 12], canvas, 3), { rect: [0, 22, 20, 20], guides: [0, undefined] });
  assert.deepEqual(dragRect(rect, [0, 0], [-8, 12], canvas, 0).rect, [2, 22, 20, 20]);
  assert.deepEqual(dragRect(rect, [-1, 0], [60, 9], canvas, 0).rect, [29, 10, 1, 20]);
});

test("a perspective meets its corners, and is undone by its inverse", () => {
  const corners = [
    [0.1, 0],
    [0.9, 0.2],
    [1.1, 0.8],
    [-0.1, 1],
  ];
  const { forward, back } = perspective(corners);
  const found = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 1],
  ]
    .map(forward)
    .concat([back(forward([0.3, 0.6]))]);
  const expected = [...corners, [0.3, 0.6]].flat();
  assert(
    found.flat().every((part, index) => Math.abs(part - expected[index]) < 1e-9),
    String(found),
  );
});

test("the pages' copy of Preact is the release that package.json names", () => {
  const read = (/** @type {string} */ path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
  assert.equal(
    read("site/vendor/preact.js"),
    read("node_modules/preact/dist/preact.module.js").replace(/\/\/# sourceMappingURL.*\n/, ""),
  );
});
