import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { PNG } from "pngjs";
import { eventually } from "./eventually.js";

export const ROOT = resolve(import.meta.dirname, "../../../..");
export const COMMAND =
  process.env.FRAMEFAN ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/framefan");

/** For the files of this run. */
export const FOLDER = mkdtempSync(join(tmpdir(), "framefan-web-"));
process.on("exit", () => rmSync(FOLDER, { recursive: true, force: true }));

const ENVIRONMENT = {
  ...process.env,
  XDG_RUNTIME_DIR: FOLDER,
  FRAMEFAN_SHARE_DIR: join(FOLDER, "senders"),
  DISPLAY: undefined,
  WAYLAND_DISPLAY: undefined,
  FRAMEFAN_LOG: undefined,
  FRAMEFAN_WEB_TOKEN: undefined,
  FRAMEFAN_WEB_VIEW_TOKEN: undefined,
  FRAMEFAN_WEB_EDIT_TOKEN: undefined,
};

/** A running `framefan show` that serves a free port on loopback. */
export class Show {
  url = "";
  log = "";

  /**
   * @param {string[]} call The source, or `studio` and a folder, and further flags.
   * @param {string} [display] Without one, it has no windows.
   */
  constructor(call, display) {
    // `--windows` would take the place of a show file's own outputs.
    const hasOutputs = display || (call[0].endsWith(".toml") && readFileSync(call[0], "utf8").includes("outputs"));
    const flags = [
      ...(call.includes("--web") ? [] : ["--web", "0"]),
      "--warmup",
      "0",
      ...(hasOutputs ? [] : ["--windows", "0"]),
    ];
    const env = { ...ENVIRONMENT, DISPLAY: display };
    this.process = spawn(COMMAND, [...(call[0] === "studio" ? [] : ["show"]), ...call, ...flags], {
      cwd: ROOT,
      env,
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.process.stderr.on("data", (text) => (this.log += text));
    this.ended = once(this.process, "close");
  }

  async ready() {
    this.url = await eventually(() => {
      const url = this.log.match(/http:\/\/[^/]+(?=\/)/)?.[0];
      if (!url) throw new Error(`it serves nothing: ${this.log}`);
      return url;
    });
    return this;
  }

  /**
   * @param {string} route After `/api/v1/`.
   * @returns {Promise<any>}
   */
  async get(route) {
    return (await fetch(`${this.url}/api/v1/${route}`)).json();
  }

  /** @param {import("../../site/console/api.js").Command} command */
  async send(command) {
    const response = await fetch(`${this.url}/api/v1/commands`, { method: "POST", body: JSON.stringify(command) });
    if (!response.ok) throw new Error(await response.text());
  }

  async stop() {
    this.process.kill("SIGINT");
    const [status] = await this.ended;
    if (status !== 0 || this.log.includes("panicked")) throw new Error(`it ended with ${status}: ${this.log}`);
  }
}

/**
 * Starts a show that ends with the test.
 * @param {import("node:test").TestContext} test
 * @param {...string} call
 */
export function startShow(test, ...call) {
  const show = new Show(call);
  test.after(() => show.stop());
  return show.ready();
}

/**
 * What the engine itself draws.
 * @param {...string} call The source and further flags.
 */
export async function render(...call) {
  const out = join(FOLDER, "rendered.png");
  await promisify(execFile)(COMMAND, ["render", ...call, "--out", out], { cwd: ROOT, env: ENVIRONMENT });
  return PNG.sync.read(readFileSync(out));
}
