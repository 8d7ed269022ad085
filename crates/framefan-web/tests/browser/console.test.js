import assert from "node:assert/strict";
import { after, test } from "node:test";
import { DESKTOP, TABLET, keepScreenshot, launch, openPage } from "../support/chromium.js";
import { eventually } from "../support/eventually.js";
import { LAMP } from "../support/lamp.js";
import { save, turns } from "../support/pictures.js";
import { startRelay } from "../support/relay.js";
import { startShow } from "../support/show.js";

const SMALL = ["--canvas", "160x90", "--fps", "10"];

const browser = await launch();
after(() => browser.close());

/**
 * Presses Tab until `control` has the focus.
 * @param {import("playwright-core").Locator} control
 */
async function tabTo(control) {
  for (let presses = 0; !(await control.evaluate((element) => element.matches(":focus-visible"))); presses++) {
    assert(presses < 30, `Tab does not reach ${control}`);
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
  await page.keyboard.press("Home");
  await eventually(async () => assert.deepEqual((await show.get("state")).parameters[0].value, [0]));
  await tabTo(page.getByRole("spinbutton", { name: "level" }));
  await page.keyboard.type("0.6\n");
  await turns(preview, [153, 61, 0]);
  await tabTo(page.getByRole("checkbox", { name: "invert" }));
  await page.keyboard.press("Space");
  await tabTo(page.getByRole("combobox", { name: "order" }));
  await page.keyboard.press("ArrowDown");
  await tabTo(page.getByRole("spinbutton", { name: "tint green" }));
  await page.keyboard.type("1\n");
  await turns(preview, [255, 102, 102]);

  assert.deepEqual(await page.getByRole("option").allTextContents(), ["Plain", "<b>Swapped</b>"]);
  await show.send({ command: "set", name: "level", value: 0.25 });
  await eventually(async () => assert.equal(await page.getByRole("slider", { name: "level" }).inputValue(), "0.25"));
});

test("it shows outputs, smoothing and errors, and says when the show is gone", async (t) => {
  const write = (/** @type {string} */ body) => save("edited.glsl", `void mainImage(out vec4 c, vec2 at) { ${body} }`);
  const show = await startShow(t, write("c = vec4(fract(iTime));"), ...SMALL, "--smooth", "auto");
  const relay = await startRelay(t, show);
  const page = await openPage(t, browser, relay.url, DESKTOP);
  await page.getByText("No window or viewer is open.").waitFor();
  await openPage(t, browser, `${show.url}/view`);
  const row = page.getByRole("row", { name: "page 1" });
  await eventually(async () => {
    const [now, worst] = await row.getByRole("cell").allTextContents();
    assert(Number(now) > 0 && /^\d+$/.test(worst));
    assert.match((await row.locator("path").last().getAttribute("d")) ?? "", /^M.*L.*L/);
  });
  assert.match(await page.locator("#smoothing").innerText(), /Main\s+\d+%\s+Generated/);
  write("c = nonsense;");
  await page.locator("#errors").getByText("nonsense").waitFor();
  await keepScreenshot(page, "console-with-error");

  await relay.stopShow();
  await page.locator("#status").getByText("Offline").waitFor();
  await page.keyboard.press("b");
  await page.getByRole("alert").getByText("Not done").waitFor();
  relay.show = await startShow(t, LAMP, ...SMALL);
  await page.getByRole("heading", { name: "lamp.fs" }).waitFor();
  await page.getByRole("button", { name: "Blackout", pressed: false }).waitFor();
  await turns(page.getByRole("img", { name: "Live preview" }), [255, 102, 0]);
});

test("on a tablet it fits, takes touches and hides its token", async (t) => {
  const show = await startShow(t, LAMP, ...SMALL, "--web-token", "correct-horse");
  const page = await openPage(t, browser, `${show.url}/?token=correct-horse`, TABLET);
  await page.getByRole("checkbox", { name: "invert" }).tap();
  await turns(page.getByRole("img", { name: "Live preview" }), [0, 153, 255]);
  assert.equal(page.url(), `${show.url}/`);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), TABLET.viewport.width);
  const heights = await page
    .locator(":is(button, input, select):visible")
    .evaluateAll((all) => all.map((one) => one.clientHeight));
  assert(Math.min(...heights) >= 44, String(heights));
  await keepScreenshot(page, "console-tablet");
  await page.reload();
  await page.getByRole("button", { name: "Blackout" }).tap();
  await page.locator("#status").getByText("Blackout").waitFor();
});
