import assert from "node:assert/strict";
import { existsSync, mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";
import { PATIENCE_MS } from "./eventually.js";

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
/** For pages that need no WebGL. The emulated GPU would triple the browser's work. */
export const WITHOUT_GPU = "--disable-gpu";
export const IS_FIREFOX = Boolean(process.env.FIREFOX);
/** Playwright's screenshots add a style there, and a link that is down counts as an error of the page. */
const NO_FAULT_IN_FIREFOX = /style-src-elem|server at wss?:|connection to wss?:/;
export const TABLET = { viewport: { width: 768, height: 1024 }, hasTouch: true, isMobile: true };

/**
 * Starts the Chromium that is in `$CHROMIUM` or on the path, with WebGL in software, or else the Firefox in `$FIREFOX`.
 * @param {...string} flags
 */
export function launch(...flags) {
  return IS_FIREFOX
    ? firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX })
    : launchChromium(...flags);
}

/** @param {...string} flags */
export function launchChromium(...flags) {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  assert(executablePath, "Install Chromium, or set CHROMIUM to its path.");
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--ignore-gpu-blocklist", ...flags];
  return chromium.launch({ executablePath, args });
}

/**
 * Opens a page for one test, which fails if a script throws or anything comes from another origin.
 * @param {import("node:test").TestContext} test
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function openPage(test, browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 320, height: 180 }, ...options });
  /** @type {string[]} */
  const faults = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (line) => /Content Security Policy|INVALID_/.test(line.text()) && faults.push(line.text()));
  page.on(
    "request",
    (request) =>
      request
        .url()
        .replace(/^blob:/, "")
        .startsWith(new URL(url).origin) || faults.push(request.url()),
  );
  test.after(async () => {
    await page.close();
    assert.deepEqual(
      faults.filter((fault) => !(IS_FIREFOX && NO_FAULT_IN_FIREFOX.test(fault))),
      [],
    );
  });
  await page.goto(url);
  return page;
}

/**
 * Keeps a picture for people to look at, if `$SCREENSHOTS` names a folder.
 * @param {import("playwright-core").Page} page
 * @param {string} name
 */
export async function keepScreenshot(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true, caret: "initial" });
}

/** @param {import("playwright-core").Page} page */
export async function fits(page) {
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert(width <= (page.viewportSize()?.width ?? 0), `the page is ${width} px wide`);
}

/**
 * Playwright's touches do not reach a stock Firefox.
 * @param {import("playwright-core").Locator} control
 */
export function touch(control) {
  return IS_FIREFOX ? control.click() : control.tap();
}
