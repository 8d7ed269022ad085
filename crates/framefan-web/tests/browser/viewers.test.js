// What holds for both viewers.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { launch, openPage } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { LAMP } from "../support/lamp.js";
import { checkerboard, comesToShow, keepsMoving, save, turns } from "../support/pictures.js";
import { startRelay } from "../support/relay.js";
import { startShow } from "../support/show.js";

const ORANGE = [255, 102, 0];
const SMALL = ["--canvas", "320x180", "--fps", "20"];
/** The same picture as `checkerboard`, at whatever size it is drawn. */
const BOARD = `void mainImage(out vec4 colour, vec2 at) {
  vec2 pixel = floor(vec2(at.x, iResolution.y - at.y));
  colour = vec4(mod(pixel.x + pixel.y, 2.0), mod(pixel, 256.0) / 255.0, 1.0);
}`;

const browser = await launch();
after(() => browser.close());

for (const ratio of [1, 1.25, 2]) {
  test(`both viewers are pixel-exact at a device pixel ratio of ${ratio}`, async (t) => {
    // An emulated ratio would not reach the browser's own layout and compositing.
    const scaled = ratio === 1 ? browser : await launch(`--force-device-scale-factor=${ratio}`);
    const [width, height] = [320 * ratio, 180 * ratio];
    const show = await startShow(t, save("board.glsl", BOARD), "--canvas", `${width}x${height}`, "--fps", "10");
    const page = await openPage(t, scaled, `${show.url}/view`, { deviceScaleFactor: ratio });
    if (scaled !== browser) t.after(() => scaled.close());
    await comesToShow(page, checkerboard(width, height));
    await page.goto(`${show.url}/draw`);
    await comesToShow(page, checkerboard(width, height));
  });
}

for (const route of ["/view", "/draw"]) {
  test(`${route} moves, is counted while it is open, and goes fullscreen`, async (t) => {
    const show = await startShow(t, "clock", ...SMALL);
    const page = await openPage(t, browser, show.url + route);
    await keepsMoving(page);
    const [output, ...others] = (await show.get("stats")).outputs;
    assert.deepEqual([output.name, output.size, output.measured, others], ["page 1", page.viewportSize(), true, []]);
    assert(output.pictures >= 2);

    await page.keyboard.press("f");
    await page.waitForFunction(() => document.fullscreenElement);
    await page.dblclick("canvas");
    await page.waitForFunction(() => !document.fullscreenElement);
    await page.goto("about:blank");
    await eventually(async () => assert.deepEqual((await show.get("stats")).outputs, []));
  });

  test(`${route} follows parameters and blackout, and outlasts a lost context and a restart`, async (t) => {
    const show = await startShow(t, LAMP, ...SMALL);
    const relay = await startRelay(t, show);
    const page = await openPage(t, browser, relay.url + route);
    await turns(page, ORANGE);
    await show.send({ command: "blackout", value: true });
    await turns(page, [0, 0, 0]);
    await show.send({ command: "blackout", value: false });
    await show.send({ command: "set", name: "order", value: 1 });
    await turns(page, [0, 102, 255]);

    await page.locator("canvas").evaluate(async (/** @type {HTMLCanvasElement} */ canvas) => {
      const loser = canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context");
      loser?.loseContext();
      await new Promise((lost) => canvas.addEventListener("webglcontextlost", () => setTimeout(lost)));
      loser?.restoreContext();
    });
    await show.send({ command: "set", name: "invert", value: true });
    await turns(page, [255, 153, 0]);

    await relay.stopShow();
    await page.getByText("No connection").waitFor();
    relay.show = await startShow(t, LAMP, ...SMALL, "--set", "tint=#00ff33");
    await turns(page, [0, 255, 51]);
    assert(await page.locator("#notice").isHidden());
  });

  test(`${route} works in another site's frame, and says why if it does not`, async (t) => {
    const show = await startShow(t, LAMP, ...SMALL, "--web-token", "correct~horse");
    const relay = await startRelay(t, show);
    // Under another name it is another site, whose frames get no cookie.
    const other = createServer((_, answer) => answer.setHeader("content-type", "text/html").end(frames));
    const frames = ["", "sandbox=allow-scripts"]
      .map((rule) => `<iframe ${rule} height=80 src="${relay.url}${route}/?token=correct~horse"></iframe>`)
      .join("");
    await once(other.listen(0, "127.0.0.1"), "listening");
    const page = await browser.newPage({ viewport: { width: 640, height: 200 } });
    t.after(() => page.close().then(() => void other.close()));
    await page.goto(`http://localhost:${/** @type {import("node:net").AddressInfo} */ (other.address()).port}/`);
    const [plain, sandboxed] = [0, 1].map((index) => page.locator("iframe").nth(index));
    await turns(plain, ORANGE);
    await sandboxed.contentFrame().getByText("allow-same-origin").waitFor();

    await relay.stopShow();
    relay.show = await startShow(t, LAMP, ...SMALL, "--web-token", "another~horse");
    await plain.contentFrame().getByText("needs another token").waitFor();
  });
}

test("/view has the notice that a window gets while a sender is away", async (t) => {
  const show = await startShow(t, "share:absent", ...SMALL);
  const page = await openPage(t, browser, `${show.url}/view`);
  await page.locator("#notice").getByText("absent").waitFor();
});
