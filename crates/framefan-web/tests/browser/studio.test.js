// Building a show in the browser, judged by its files and by what goes on air.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { DESKTOP, PHONE, WITHOUT_GPU, fits, keepScreenshot, launch, openPage } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { paint, pixel, save, turns } from "../support/pictures.js";
import { startRelay } from "../support/relay.js";
import { FOLDER, startShow } from "../support/show.js";

const SHOW = `# The foyer.
version = 2
canvas = "320x180"
fps = 10

[clips.foyer]
layers = [
  { source = "color:#0000ff" }, # the ground
  { name = "box", source = "color:#ff0000", rect = [20, 20, 80, 40] },
]

[[outputs]]
name = "wall"
share = "wall"
`;

const browser = await launch(WITHOUT_GPU);
after(() => browser.close());

/**
 * @param {import("node:test").TestContext} t
 * @param {string | undefined} text Without it, the folder is empty.
 */
async function openStudio(t, text, size = DESKTOP) {
  const folder = mkdtempSync(join(FOLDER, "演出 "));
  const file = join(folder, "show.toml");
  if (text) writeFileSync(file, text);
  const show = await (text
    ? startShow(t, file, "--edit")
    : startShow(t, "studio", folder, "--canvas", "320x180", "--fps", "10"));
  const page = await openPage(t, browser, `${show.url}/#build`, size);
  /** @type {(pattern: RegExp, name?: string) => Promise<void>} */
  const fileHas = (pattern, name = "show.toml") =>
    eventually(() => assert.match(readFileSync(join(folder, name), "utf8"), pattern));
  /** @type {(place: number[], colour: number[], query?: string) => Promise<void>} */
  const airs = ([x, y], colour, query = "") =>
    eventually(async () => {
      const snapshot = await (await fetch(`${show.url}/api/v1/snapshot?${query}`)).arrayBuffer();
      assert.deepEqual(pixel(PNG.sync.read(Buffer.from(snapshot)), x, y), colour);
    });
  /** @type {(label: string, text: string, panel: string) => Promise<void>} */
  const enter = async (label, text, panel) => {
    const field = page.locator(`#${panel}-panel`).getByRole("textbox", { name: label, exact: true });
    await field.fill(text);
    await field.press("Enter");
  };
  const press = (/** @type {string} */ name) => page.getByRole("button", { name, exact: true }).click();
  return { show, page, file, fileHas, airs, enter, press };
}

/**
 * Holds the button down at the end.
 * @param {import("playwright-core").Locator} handle
 * @param {number[]} shares Of the stage.
 */
async function drag(handle, [across, down]) {
  await handle.scrollIntoViewIfNeeded();
  const [box, stage] = [await handle.boundingBox(), await handle.page().locator(".stage").boundingBox()];
  assert(box && stage);
  const [x, y, { mouse }] = [box.x + box.width / 2, box.y + box.height / 2, handle.page()];
  await mouse.move(x, y);
  await mouse.down();
  await mouse.move(x + across * stage.width, y + down * stage.height, { steps: 3 });
}

test("an empty folder becomes a sign: uploads, a playlist in order, and a clip on air", async (t) => {
  const { page, fileHas, airs, enter, press } = await openStudio(t, undefined);
  await page.getByRole("link", { name: "Media" }).click();
  const pictures = [
    [255, 0, 0],
    [0, 255, 0],
  ].map((colour, index) =>
    save(
      `${index} & 片.png`,
      paint(32, 18, () => colour),
    ),
  );
  await page.locator("input[type=file]").setInputFiles([...pictures, save("notes.doc", "a")]);
  await page.getByText("it is no picture").waitFor();
  await turns(page.getByRole("listitem").filter({ hasText: "media/1 & 片.png" }).locator("img.loaded"), [0, 255, 0]);
  await keepScreenshot(page, "studio-media");

  await page.getByRole("link", { name: "Clips" }).click();
  await page.locator("#clips-panel").getByRole("button", { name: "Add media…" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "media", exact: true }).click();
  await press("Order them by hand");
  await page.locator("#playlist-panel").getByRole("button", { name: "Move down" }).click();
  await fileHas(/1 & 片.png\n.*0 & 片.png\n$/, "playlist.m3u");
  await page.locator("#playlist-panel").getByRole("button", { name: "Move down", disabled: true }).waitFor();
  await enter("Item's seconds", "2,5", "item");
  await fileHas(/#EXTINF:2.5,\nmedia\/0/, "playlist.m3u");
  await enter("Schedule", "someday", "clip");
  await page.locator("#clip-panel").getByRole("alert").waitFor();
  await enter("Schedule", "", "clip");
  await enter("Each", "900", "clip");
  await enter("Clip's name", "<i>sign", "clip");
  await fileHas(/\[clips."<i>sign"\]\nsource = "playlist.m3u"\neach = 900/);
  await eventually(async () => {
    await press("Take on air");
    await page.locator("#on-air").getByText("<i>sign").waitFor({ timeout: 1000 });
  });
  await airs([160, 90], [0, 255, 0]);
  await keepScreenshot(page, "studio-playlist");
});

test("a layer is moved and sized on the picture, with snapping, by key too, and undone", async (t) => {
  const { page, file, fileHas, airs, enter, press } = await openStudio(t, SHOW);
  await turns(page.getByRole("img", { name: "The clip's picture" }), [0, 0, 255]);
  const box = page.getByRole("group", { name: "Move box" });
  await drag(box, [102 / 320, 48 / 180]);
  await keepScreenshot(page, "studio-layers");
  await page.mouse.up();
  await fileHas(/rect = \[120, 70, 80, 40\]/);
  await airs([160, 90], [255, 0, 0]);
  await turns(page.getByRole("img", { name: "The clip's picture" }), [255, 0, 0]);
  await drag(page.getByRole("button", { name: "Size box" }), [118 / 320, 71 / 180]);
  await page.mouse.up();
  await fileHas(/rect = \[120, 70, 200, 110\]/);
  await box.press("Shift+ArrowLeft");
  await fileHas(/rect = \[110, 70, 200, 110\]/);

  await enter("Opacity", "7", "layer");
  await page.locator("#layer-panel").getByRole("alert").getByText("0 to 1").waitFor();
  await page.keyboard.press("Escape");
  await press("Add text");
  await enter("Text", "<b>Open</b>", "layer");
  await fileHas(/# the ground\n.*\n {2}{ text = "<b>Open<\/b>"/);
  for (let count = 0; count < 5; count++) await press("Undo");
  await eventually(() => assert.equal(readFileSync(file, "utf8"), SHOW));
  await page.keyboard.press("Control+Shift+Z");
  await fileHas(/rect = \[120, 70, 80, 40\]/);
});

test("the wall follows a corner while it is dragged, and the file gets corners and mesh", async (t) => {
  const { show, page, file, fileHas, airs, press } = await openStudio(t, SHOW);
  await page.getByRole("link", { name: "Outputs" }).click();
  await turns(page.getByRole("img", { name: "The output's picture" }), [0, 0, 255]);
  await drag(page.getByRole("button", { name: "Corner 3" }), [-0.25, -0.25]);
  await airs([310, 170], [0, 0, 0], "output=wall");
  assert.equal(readFileSync(file, "utf8"), SHOW);
  await page.mouse.up();
  await fileHas(/corners = \[\[0, 0\], \[1, 0\], \[0\.7[45]\d*, 0\.7[45]\d*\], \[0, 1\]\]/);
  await eventually(async () => assert.deepEqual((await show.get("state")).adjustments, []));

  await press("New 3×3 mesh");
  await drag(page.getByRole("button", { name: "Point 2, 1" }), [0, 0.2]);
  await page.mouse.up();
  await fileHas(/mesh = \[\[\[0, 0\], \[0\.\d+, 0\.[12]\d+\], \[1, 0\]\]/);
  await airs([190, 5], [0, 0, 0], "output=wall");
  await keepScreenshot(page, "studio-projector");
});

test("what is typed does not overwrite an edit that was made meanwhile", async (t) => {
  const { page, file, fileHas } = await openStudio(t, SHOW);
  const duration = page.getByRole("textbox", { name: "Duration" });
  await duration.fill("5");
  const byHand = `${SHOW}\n[clips.added]\nsource = "clock"\n`;
  writeFileSync(file, byHand);
  await page.getByRole("option", { name: "added" }).waitFor();
  await duration.press("Enter");
  await page.getByText("changed meanwhile").waitFor();
  assert.equal(readFileSync(file, "utf8"), byHand);
  await duration.press("Enter");
  await fileHas(/duration = 5[^]*clips.added/);

  writeFileSync(file, "version = = 2");
  await page.locator("#file-panel").getByText("show.toml:1").waitFor();
});

test("what is typed outlasts a gap in the link", async (t) => {
  const file = save("gap.toml", SHOW);
  const relay = await startRelay(t, await startShow(t, file, "--edit"));
  const page = await openPage(t, browser, `${relay.url}/#build`, DESKTOP);
  const duration = page.getByRole("textbox", { name: "Duration" });
  await duration.fill("5");
  await relay.stopShow();
  await page.locator("#status").getByText("Offline").waitFor();
  relay.show = await startShow(t, file, "--edit");
  await page.locator("#status").getByText("Live").waitFor();
  assert.equal(await duration.inputValue(), "5");
  await duration.press("Enter");
  await eventually(() => assert.match(readFileSync(file, "utf8"), /duration = 5/));
});

test("on a slow link, a second press removes no second layer, and a refusal outlasts its field", async (t) => {
  const { show, page, file } = await openStudio(t, SHOW);
  await page.getByRole("group", { name: "Move box" }).focus();
  const layer = page.locator("#layer-panel");
  await layer.getByRole("combobox", { name: "Fit" }).press("b");
  const remove = page
    .locator("section", { has: page.getByRole("listbox", { name: "Layers" }) })
    .getByRole("button", { name: "Remove" });
  await remove.evaluate((/** @type {HTMLElement} */ button) => [button.click(), button.click()]);
  await page.getByRole("alert").getByText("had not been saved yet").waitFor();
  assert.equal(readFileSync(file, "utf8").match(/color:/g)?.length, 1);
  await layer.getByRole("textbox", { name: "Opacity" }).fill("7");
  show.process.kill("SIGSTOP");
  await page
    .getByRole("link", { name: "Outputs" })
    .click()
    .finally(() => show.process.kill("SIGCONT"));
  await page.getByRole("alert").getByText("Opacity is not changed").waitFor();
  assert.equal((await show.get("state")).blackout, false);
});

test("on a phone, cues and links follow their clip's name, and go with it", async (t) => {
  const { page, fileHas, enter, press } = await openStudio(t, SHOW, PHONE);
  await press("Add blank");
  for (const [tab, kind, key] of [
    ["Cues", "cue", "Clip"],
    ["Links", "link", "To"],
  ]) {
    await page.getByRole("link", { name: tab }).click();
    await press(`Add a ${kind}`);
    await page.getByRole("combobox", { name: key, exact: true }).selectOption("clip");
  }
  await enter("When", "time >", "entry");
  await page.locator("#entry-panel").getByRole("alert").waitFor();
  await keepScreenshot(page, "studio-link-phone");
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Clips" }).click();
  await enter("Clip's name", "dark", "clip");
  await fileHas(/clip = "dark"[^]*to = "dark"/);
  await fits(page);
  await page.locator("#clips-panel").getByRole("button", { name: "Remove" }).click();
  await fileHas(/^(?![^]*dark)/);
  await keepScreenshot(page, "studio-phone");
});
