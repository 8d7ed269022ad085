import assert from "node:assert/strict";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { launch, openPage } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { comesToShow, keepsMoving, difference, look, paint, pixel, save, turns } from "../support/pictures.js";
import { render, startShow } from "../support/show.js";

const CANVAS = ["--canvas", "320x180"];
/** Two rasterisers differ by this much, of 255 and on average. */
const TOLERANCE = 1;
const RAMPS = save(
  "ramps.png",
  paint(160, 90, (x, y) => [x, 2 * y, 200 - x]),
);

const browser = await launch();
after(() => browser.close());

for (const { call, isStill } of [
  { call: ["nebula"] },
  { call: ["clock"] },
  { call: ["examples/shaders/aurora.wgsl", "--set", "tint=#ff4080"] },
  { call: ["examples/shaders/halftone.fs", "--set", "dots=20", "--set", `inputImage=${RAMPS}`], isStill: true },
]) {
  test(`a page draws ${call[0]} as the engine does`, async (t) => {
    // An hour in, so that a page with a clock of its own would be far off.
    const show = await startShow(t, ...call, ...CANVAS, "--fps", "10", "--epoch", String(Date.now() / 1000 - 3600));
    await eventually(async () => assert((await show.get("state")).time > 3599));
    await show.send({ command: "pause", value: true });
    const page = await openPage(t, browser, `${show.url}/draw`);
    const { time } = await show.get("state");
    const renderAt = (/** @type {number} */ time) => render(...call, ...CANVAS, "--start", String(time));
    const [expected, later] = [await renderAt(time), await renderAt(time + 1)];
    t.diagnostic(`off by ${(await comesToShow(page, expected, TOLERANCE)).toFixed(2)} of 255`);
    assert(isStill || difference(expected, later) > TOLERANCE, "any time would pass");
  });
}

test("a running page keeps the engine's time", async (t) => {
  const seconds = "void mainImage(out vec4 colour, vec2 at) { colour = vec4(floor(iTime) / 255.0, 1, 0, 1); }";
  const show = await startShow(t, save("seconds.glsl", seconds), ...CANVAS, "--epoch", String(Date.now() / 1000 - 100));
  const page = await openPage(t, browser, `${show.url}/draw`);
  await eventually(async () => {
    const [shown] = pixel(await look(page), 160, 90);
    assert.equal(shown, Math.floor((await show.get("state")).time));
    assert(shown > 101);
  });
});

test("a saved shader reaches the page, and a broken one leaves the last", async (t) => {
  const write = (/** @type {string} */ body) => save("edited.glsl", `void mainImage(out vec4 c, vec2 at) { ${body} }`);
  const show = await startShow(t, write("c = vec4(1, 0, 0, 1);"), ...CANVAS, "--fps", "10");
  const page = await openPage(t, browser, `${show.url}/draw`);
  await turns(page, [255, 0, 0]);
  write("c = nonsense;");
  await eventually(async () => assert.match((await show.get("state")).errors[0].message, /nonsense/));
  await page.reload();
  await turns(page, [255, 0, 0]);
  write("c = vec4(0, 0.0, 1, 1);");
  await turns(page, [0, 0, 255]);
});

test("any other source points to the streamed viewer", async (t) => {
  const show = await startShow(t, "testcard", ...CANVAS, "--fps", "10");
  const page = await openPage(t, browser, `${show.url}/draw`);
  await page.getByRole("link", { name: "streamed viewer" }).click();
  await page.waitForURL("**/view");
  await keepsMoving(page);
});

test("a page has the engine's frame number and date, and takes an edit only when the engine does", async (t) => {
  const write = (/** @type {string} */ blue) =>
    save(
      "counted.glsl",
      `void mainImage(out vec4 c, vec2 at) { c = vec4(iFrame % 256, iDate.z, ${blue}, 255) / 255.0; }`,
    );
  const show = await startShow(t, write("0"), ...CANVAS, "--fps", "7", "--reload", "manual");
  await eventually(async () => assert((await show.get("state")).time > 1));
  await show.send({ command: "pause", value: true });
  write("255");
  await eventually(async () => assert.match((await show.get("state")).errors[0].message, /waits for a reload/));
  const drawn = async () => {
    const snapshot = await (await fetch(`${show.url}/api/v1/snapshot`)).arrayBuffer();
    return pixel(PNG.sync.read(Buffer.from(snapshot)), 0, 0);
  };
  const page = await openPage(t, browser, `${show.url}/draw`, { timezoneId: "Pacific/Kiritimati" });
  await turns(page, await drawn());
  await show.send({ command: "reload" });
  await eventually(async () => assert.equal((await drawn())[2], 255));
  await turns(page, await drawn());
});
