import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, openPage } from "../support/browser.js";
import { checkerboard, comesToShow, paint, pixel, save } from "../support/pictures.js";
import { startShow } from "../support/show.js";

const browser = await launch();
after(() => browser.close());

test("a still picture is centred between black bars, and follows the page's size", async (t) => {
  const board = checkerboard(201, 101);
  const show = await startShow(t, save("board.png", board));
  const page = await openPage(t, browser, `${show.url}/view`);
  for (const [width, height] of [
    [201, 160],
    [330, 101],
    [201, 101],
  ]) {
    await page.setViewportSize({ width, height });
    const [left, top] = [(width - board.width) >> 1, (height - board.height) >> 1];
    const framed = paint(width, height, (x, y) => {
      const isInside = x >= left && x < left + board.width && y >= top && y < top + board.height;
      return isInside ? pixel(board, x - left, y - top) : [0, 0, 0];
    });
    await comesToShow(page, framed);
  }
});

test("compressed frames are close to the picture", async (t) => {
  const ramps = paint(320, 180, (x, y) => [x * 0.75, y, 200 - y]);
  const show = await startShow(t, save("ramps.png", ramps));
  const page = await openPage(t, browser, `${show.url}/view?format=jpeg`);
  await comesToShow(page, ramps, 1.5).then((left) => assert(left > 0, "it was not compressed"));
  await page.goto(`${show.url}/view?format=gif`);
  await page.getByText("must be raw or jpeg").waitFor();
});
