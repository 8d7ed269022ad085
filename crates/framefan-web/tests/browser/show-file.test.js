// The console and OSC, on show files.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DESKTOP, PHONE, WITHOUT_GPU, fits, keepScreenshot, launch, openPage, touch } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { LAMP } from "../support/lamp.js";
import { sendCue } from "../support/osc.js";
import { look, paint, pixel, save, turns } from "../support/pictures.js";
import { FOLDER, startShow } from "../support/show.js";

const [ORANGE, GREEN, BLUE] = [
  [255, 102, 0],
  [0, 255, 0],
  [0, 0, 255],
];
const flat = (/** @type {string} */ name, /** @type {number[]} */ colour) =>
  save(
    name,
    paint(160, 90, () => colour),
  );
const EVENING = `version = 1
  canvas = "160x90"
  fps = 10
  clips.doors = { source = '${LAMP}' }
  clips."<i>act" = { source = '${flat("green.png", GREEN)}' }
  clips.close = { source = '${flat("blue.png", BLUE)}' }
  links = [
    { from = "doors", to = "<i>act", cue = "go", fade = 0.3 },
    { from = "doors", to = "close", when = "level < 0.1" },
    { from = "*", to = "doors", cue = "<i>reset", inherit = false },
  ]`;

const browser = await launch(WITHOUT_GPU);
after(() => browser.close());

/**
 * Waits until the graph marks this clip alone, and the preview has its colour.
 * @param {import("playwright-core").Page} page
 * @param {string} clip
 * @param {number[]} colour
 */
async function plays(page, clip, colour) {
  const marked = page.locator("#graph [aria-current]");
  await eventually(async () => assert.deepEqual(await marked.allTextContents(), [clip]));
  await turns(page.getByRole("img", { name: "Live preview" }), colour);
}

test("cues and parameters move the mark through the graph, which follows edits", async (t) => {
  const show = await startShow(t, save("evening.toml", EVENING));
  const page = await openPage(t, browser, show.url, DESKTOP);
  const texts = async (/** @type {string} */ selector) => (await page.locator(selector).allTextContents()).sort();
  await plays(page, "doors", ORANGE);
  assert.deepEqual(await texts(".clip"), ["<i>act", "any clip", "close", "doors"]);
  assert.deepEqual(await texts(".link text"), ["cue <i>reset", "cue go", "level < 0.1"]);

  await page.getByRole("button", { name: "go" }).click();
  await plays(page, "<i>act", GREEN);
  await page.keyboard.press(await page.getByRole("button", { name: "<i>reset" }).locator("kbd").innerText());
  await plays(page, "doors", ORANGE);
  await page.getByRole("slider", { name: "level" }).press("Home");
  await plays(page, "close", BLUE);

  save("evening.toml", EVENING.replace('to = "close"', 'to = "nowhere"'));
  await page.locator("#errors").getByText("nowhere").waitFor();
  await plays(page, "close", BLUE);
  await keepScreenshot(page, "show-with-error");
  save("evening.toml", EVENING.replace("<i>reset", "again"));
  await page.getByRole("button", { name: "again" }).press("Enter");
  await plays(page, "doors", ORANGE);
});

test("on a phone the clip's name and the cues are in reach without scrolling", async (t) => {
  const show = await startShow(t, save("tablet.toml", EVENING));
  const page = await openPage(t, browser, show.url, PHONE);
  await plays(page, "doors", ORANGE);
  await page.locator("header").getByText("doors").waitFor();
  const go = page.getByRole("button", { name: "go" });
  const box = await go.boundingBox();
  assert(box && box.height >= 44 && box.y + box.height <= PHONE.viewport.height);
  await fits(page);
  await keepScreenshot(page, "show-phone");
  await touch(go);
  await plays(page, "<i>act", GREEN);
});

test("an output with a source of its own is listed, and so are its errors", async (t) => {
  const write = (/** @type {string} */ body) => save("side.glsl", `void mainImage(out vec4 c, vec2 at) { ${body} }`);
  const side = `{ name = "side", share = "side", crop = [0, 0, 16, 9], source = '${write("c = vec4(1);")}' }`;
  const show = await startShow(t, save("wall.toml", `${EVENING}\noutputs = [${side}]`));
  const page = await openPage(t, browser, show.url);
  await page.getByRole("row", { name: "side" }).waitFor();
  assert.match(await (await fetch(`${show.url}/metrics`)).text(), /output_fps\{output="side"\}/);
  write("c = nonsense;");
  await page.locator("#errors").getByText("nonsense").waitFor();
});

test("it lists problems until they end, cancels waiting cues and holds one output", async (t) => {
  const more = `clips.late = { source = "late.png" }
    outputs = [{ name = "wall", share = "wall" }, { name = "desk", share = "desk" }]`;
  const links = '{ from = "*", to = "late", cue = "last" }, { from = "*", to = "close", cue = "<i>slow", fade = 1 },';
  const file = `${EVENING.replace("links = [", `links = [${links}`)}\n${more}`;
  const show = await startShow(t, save("trouble.toml", file));
  const page = await openPage(t, browser, show.url, DESKTOP);
  await plays(page, "doors", ORANGE);

  await page.getByRole("button", { name: "Black: wall" }).click();
  await page.getByRole("button", { name: "Black: wall", pressed: true }).waitFor();
  assert.deepEqual((await show.get("state")).blackout_outputs, ["wall"]);
  await plays(page, "doors", ORANGE);

  await page.getByRole("button", { name: "last" }).click();
  await page.locator("#problems").getByText("late.png").waitFor();
  await page.locator("#status").getByText("Failing").waitFor();
  await page.getByRole("button", { name: "Pause" }).click();
  await eventually(async () => assert((await show.get("state")).paused));
  await page.getByRole("button", { name: "<i>slow" }).click();
  await page.getByText("Waiting: <i>slow").waitFor();
  await keepScreenshot(page, "show-with-problem");
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.locator("#waiting").waitFor({ state: "hidden" });
  await page.getByRole("button", { name: "Pause" }).click();

  flat("late.png", BLUE);
  await plays(page, "late", BLUE);
  await page.locator("#health-panel").waitFor({ state: "hidden" });
  assert(await page.getByRole("button", { name: "go" }).isDisabled());
});

test("processes under one epoch enter a clip at the time of an OSC cue's tag", async (t) => {
  const epoch = Math.floor(Date.now() / 1000) - 3600;
  const call = [save("timed.toml", EVENING), "--osc", "0", "--epoch", String(epoch)];
  const shows = [await startShow(t, ...call), await startShow(t, ...call)];
  for (const show of shows) await eventually(async () => assert((await show.get("state")).time > 3599));
  const at = Math.floor(Date.now() / 1000) + 3.25;
  for (const show of shows) {
    await sendCue(show, "go", at);
    // The packets do not arrive together.
    await sleep(250);
  }
  for (const show of shows) {
    await eventually(async () => assert.equal((await show.get("state")).timeline.clip, "<i>act"));
    // Only in a pause are the show's time and the clip's those of one moment.
    await show.send({ command: "pause", value: true });
    const late = await eventually(async () => {
      const { paused, time, timeline } = await show.get("state");
      assert(paused);
      return time - timeline.clip_time - (at - epoch);
    });
    t.diagnostic(`entered ${(1000 * late).toFixed(1)} ms after the tag`);
    // Frames are 100 ms apart, so the time of a frame would not pass.
    assert(Math.abs(late) < 0.005, String(late));
  }
});

test("it sets text and enlarges a tile, and typing fires no shortcut", async (t) => {
  const wall = `version = 2
    canvas = "160x90"
    state.notice = "<i>calm"
    clips.wall = { grid = "2x1", layers = [{ name = "gate", source = "color:#00ff00" }, { source = "color:#0000ff" }] }`;
  const show = await startShow(t, save("wall.toml", wall));
  const page = await openPage(t, browser, show.url, DESKTOP);
  const notice = page.getByLabel("notice", { exact: true });
  await eventually(async () => assert.equal(await notice.inputValue(), "<i>calm"));
  await notice.fill("");
  await notice.pressSequentially("p b {clock}\n");
  await page.getByLabel("focus").selectOption("gate");
  await plays(page, "wall", GREEN);
  const { parameters, paused, blackout } = await show.get("state");
  assert.deepEqual([parameters[0].text, paused, blackout], ["p b {clock}", false, false]);
  const meter = await look(page.getByLabel("Left level"));
  assert(Math.max(...pixel(meter, meter.width >> 1, meter.height >> 1)) < 100, "a silent meter is dark");
  await keepScreenshot(page, "console-layers");
});

test("Go and Back work through a cue list and a playlist", async (t) => {
  const cues = `version = 2
    canvas = "160x90"
    clips = { a.source = '${flat("green.png", GREEN)}', b.source = '${flat("blue.png", BLUE)}' }
    cues = [{ name = "<i>b", clip = "b" }]`;
  const lists = { "<i>b": save("cues.toml", cues), "blue.png": save("list.m3u", "#EXTINF:999,\ngreen.png\nblue.png") };
  for (const [next, list] of Object.entries(lists)) {
    const show = await startShow(t, list);
    const page = await openPage(t, browser, show.url, DESKTOP);
    const preview = page.getByRole("img", { name: "Live preview" });
    await page.getByText(`Next: ${next}`).waitFor();
    await turns(page.getByRole("img", { name: "What stands by" }), BLUE);
    await page.keyboard.press("g");
    await turns(preview, BLUE);
    await keepScreenshot(page, "cue-list");
    await page.getByRole("button", { name: "Back" }).click();
    await turns(preview, GREEN);
  }
});

test("a number fires no cue when its field goes with the clip", async (t) => {
  const show = await startShow(t, save("typing.toml", EVENING));
  const page = await openPage(t, browser, show.url, DESKTOP);
  const level = page.getByRole("textbox", { name: "level" });
  await level.click();
  await show.send({ command: "cue", name: "go" });
  const key = await page.getByRole("button", { name: "<i>reset" }).locator("kbd").innerText();
  await level.waitFor({ state: "detached" });
  await page.keyboard.type(key);
  await plays(page, "<i>act", GREEN);
});

test("it scrubs a video, meters and fades its sound, and records", async (t) => {
  const inputs =
    "-f lavfi -i color=red:s=160x90:r=10:d=600 -f lavfi -i sine=r=8000:d=600 -c:a pcm_u8 -preset ultrafast";
  execFileSync("ffmpeg", `-v error ${inputs} film.mkv`.split(" "), { cwd: FOLDER });
  const file = `version = 2
    canvas = "160x90"
    sound.device = "none"
    clips.film.source = "film.mkv"
    outputs = [{ name = "tape", record = "take.mkv", armed = true }]`;
  const show = await startShow(t, save("film.toml", file));
  const page = await openPage(t, browser, show.url, DESKTOP);
  const level = () => page.getByLabel("Left level").evaluate((/** @type {HTMLMeterElement} */ meter) => meter.value);
  await eventually(async () => assert(Math.abs((await level()) + 20) < 4));
  await page.getByRole("slider", { name: "Volume" }).press("Home");
  await eventually(async () => assert.equal(await level(), -60));
  await page.getByRole("slider", { name: "Position" }).click();
  await page
    .locator("#remaining")
    .getByText(/−0(4:[345]|5:0)/)
    .waitFor();
  await page.getByRole("button", { name: "Record: tape" }).click();
  await page.getByText("take.mkv").waitFor();
  await keepScreenshot(page, "console-film");
});
