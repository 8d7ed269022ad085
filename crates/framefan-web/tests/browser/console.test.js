import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  DESKTOP,
  IS_FIREFOX,
  TABLET,
  fits,
  keepScreenshot,
  launch,
  launchChromium,
  openPage,
  touch,
} from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { LAMP } from "../support/lamp.js";
import { save, turns } from "../support/pictures.js";
import { startRelay } from "../support/relay.js";
import { startShow } from "../support/show.js";

const SMALL = ["--canvas", "160x90", "--fps", "10"];

const browser = await launch();
// Firefox has no WebGL without a display.
const viewer = IS_FIREFOX ? await launchChromium() : browser;
after(() => Promise.all([browser.close(), viewer.close()]));

/**
 * Presses Tab until `control` has the focus.
 * @param {import("playwright-core").Locator} control
 */
async function tabTo(control) {
  for (let presses = 0; !(await control.evaluate((element) => element.matches(":focus-visible"))); presses++) {
    assert(presses < 40, `Tab does not reach ${control}`);
    await control.page().keyboard.press("Tab");
  }
}

test("the keyboard alone sets every kind of parameter, pauses and blacks out", async (t) => {
  const show = await startShow(t, LAMP, ...SMALL);
  const page = await openPage(t, browser, show.url, DESKTOP);
  const [preview, status] = [page.getByRole("img", { name: "Live preview" }), page.locator("#status")];
  await turns(preview, [255, 102, 0]);

  await page.keyboard.press("b");
  await turns(preview, [0, 0, 0]);
  await status.getByText("Blackout").waitFor();
  await page.keyboard.press("b");
  await tabTo(page.getByRole("button", { name: "Pause" }));
  await page.keyboard.press("Enter");
  await status.getByText("Paused").waitFor();
  await page.keyboard.press("p");
  await status.getByText("Live").waitFor();

  await tabTo(page.getByRole("slider", { name: "level" }));
  for (const [key, value] of Object.entries({ Home: 0, ArrowRight: 0.01 })) {
    await page.keyboard.press(key);
    await eventually(async () => assert.deepEqual((await show.get("state")).parameters[0].value, [value]));
  }
  await tabTo(page.getByRole("textbox", { name: "level" }));
  await page.keyboard.type("0.6\n");
  await turns(preview, [153, 61, 0]);
  await tabTo(page.getByRole("checkbox", { name: "invert" }));
  await page.keyboard.press("Space");
  await tabTo(page.getByRole("combobox", { name: "order" }));
  await page.keyboard.press("ArrowDown");
  await tabTo(page.getByRole("textbox", { name: "tint green" }));
  await page.keyboard.type("1\n");
  await turns(preview, [255, 102, 102]);

  assert.deepEqual(await page.getByRole("option").allTextContents(), ["Plain", "<b>Swapped</b>"]);
  await show.send({ command: "set", name: "level", value: 0.25 });
  await eventually(async () => assert.equal(await page.getByRole("slider", { name: "level" }).inputValue(), "0.25"));
});

test("what is typed replaces a selected value, also one that has changed since it was selected", async (t) => {
  const show = await startShow(t, LAMP, ...SMALL);
  const page = await openPage(t, browser, show.url, DESKTOP);
  const level = page.getByRole("textbox", { name: "level" });
  await tabTo(level);
  await show.send({ command: "set", name: "level", value: 0.25 });
  await eventually(async () => assert.equal(await level.inputValue(), "0.25"));
  await page.keyboard.type("0");
  assert.equal(await level.inputValue(), "0");
});

test("it shows outputs, smoothing and errors, and says when the show is gone", async (t) => {
  const write = (/** @type {string} */ body) => save("edited.glsl", `void mainImage(out vec4 c, vec2 at) { ${body} }`);
  const show = await startShow(t, write("c = vec4(fract(iTime));"), ...SMALL, "--smooth", "auto");
  const relay = await startRelay(t, show);
  const page = await openPage(t, browser, relay.url, DESKTOP);
  await page.getByText("No window or viewer is open.").waitFor();
  await openPage(t, viewer, `${show.url}/view`);
  const row = page.getByRole("row", { name: "page 1" });
  await eventually(async () => {
    const [now, worst] = await row.getByRole("cell").allTextContents();
    assert(Number(now) > 0 && /^\d+$/.test(worst));
    assert.match((await row.locator("path").last().getAttribute("d")) ?? "", /^M.*L.*L/);
  });
  assert.match(await page.locator("#smoothing").innerText(), /Main\s+\d+%\s+Generated/);
  write("c = nonsense;");
  await page.locator("#errors").getByText("nonsense").waitFor();
  await page.locator("header").getByText("nonsense").waitFor();
  await keepScreenshot(page, "console-with-error");

  await page.keyboard.press("b");
  await page.getByRole("button", { name: "Blackout", pressed: true }).waitFor();
  await relay.stopShow();
  await page.locator("#status").getByText("Offline").waitFor();
  await page.keyboard.press("b");
  assert.equal(await page.locator(":is(button, input, select):enabled, [aria-pressed=true]").count(), 0);
  relay.show = await startShow(t, LAMP, ...SMALL);
  await page
    .getByRole("alert")
    .getByText(/restarted.*Blackout is no longer on/)
    .waitFor();
  await page.getByRole("heading", { name: "lamp.fs" }).waitFor();
  await page.getByRole("button", { name: "Blackout", pressed: false }).waitFor();
  await turns(page.getByRole("img", { name: "Live preview" }), [255, 102, 0]);
});

test("on a tablet it fits, takes touches and hides its token", async (t) => {
  const show = await startShow(t, LAMP, ...SMALL, "--web-token", "correct-horse");
  const page = await openPage(t, browser, `${show.url}/?token=correct-horse`, TABLET);
  await touch(page.getByRole("checkbox", { name: "invert" }));
  await turns(page.getByRole("img", { name: "Live preview" }), [0, 153, 255]);
  assert.equal(page.url(), `${show.url}/`);
  await fits(page);
  const heights = await page
    .locator(":is(button, input, select, textarea):visible")
    .evaluateAll((all) => all.map((one) => one.clientHeight));
  // Firefox cannot be told that it has a touch screen.
  assert(Math.min(...heights) >= (IS_FIREFOX ? 24 : 44), String(heights));
  await keepScreenshot(page, "console-tablet");
  await page.reload();
  await touch(page.getByRole("button", { name: "Blackout" }));
  await page.locator("#status").getByText("Blackout").waitFor();
});

test("a field says what is wrong with it, and Blackout works from wherever no text is typed", async (t) => {
  const show = await startShow(t, LAMP, ...SMALL);
  const page = await openPage(t, browser, show.url, DESKTOP);
  const level = page.getByRole("textbox", { name: "level" });
  await page.getByText("0 to 1", { exact: true }).waitFor();
  for (const [typed, words] of [
    ["abc", "takes a number"],
    ["1,000", "Write 1000 or 1.000"],
    ["", "takes a number"],
  ]) {
    await level.fill("");
    await level.pressSequentially(typed);
    await level.press("Enter");
    await page.locator("#parameters-panel").getByText(words).waitFor();
  }
  await level.fill("0,5");
  await level.press("Enter");
  await eventually(async () => assert.deepEqual((await show.get("state")).parameters[0].value, [0.5]));
  for (const [control, isBlack] of /** @type {const} */ ([
    [level, true],
    [page.getByRole("combobox"), false],
  ])) {
    await control.press("b");
    await page.getByRole("button", { name: "Blackout", pressed: isBlack }).waitFor();
  }
  // What was typed stands until the show has confirmed it.
  await eventually(async () => assert.equal(await level.inputValue(), "0.5"));
});

test("a command for a suspended show is called unknown, and expires", async (t) => {
  const show = await startShow(t, LAMP, ...SMALL);
  const page = await openPage(t, browser, show.url, DESKTOP);
  await page.locator("#status").getByText("Live").waitFor();
  show.process.kill("SIGSTOP");
  try {
    await page.keyboard.press("b");
    await page.getByRole("alert").getByText("outcome is unknown").waitFor();
  } finally {
    show.process.kill("SIGCONT");
  }
  await page.locator("#status").getByText("Live").waitFor();
  assert.equal((await show.get("state")).blackout, false);
});

test("without a token it asks for one, and one for viewing has no controls", async (t) => {
  const show = await startShow(t, LAMP, ...SMALL, "--web-view-token", "only-to-look", "--web-token", "correct-horse");
  const page = await openPage(t, browser, show.url, DESKTOP);
  await page.getByLabel("Token").fill("only-to-look");
  await page.keyboard.press("Enter");
  await turns(page.getByRole("img", { name: "Live preview" }), [255, 102, 0]);
  assert.equal(await page.locator(":is(button, input, select):enabled").count(), 0);
});
