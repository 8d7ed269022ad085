// The console from another network namespace, through a slow link and an HTTPS proxy. `scripts/test-browsers` runs
// this in the far namespace; the show and the proxy are started in the near one.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { DESKTOP, keepScreenshot, launch, openPage } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { paint, save, turns } from "../support/pictures.js";
import { COMMAND, FOLDER } from "../support/show.js";

const { NEAR = "", NEAR_ADDRESS } = process.env;
const URL = `https://${NEAR_ADDRESS}:8443`;
const OPTIONS = { ...DESKTOP, ignoreHTTPSErrors: true };
const PROXY = `daemon off; user root; pid nginx.pid; error_log stderr; events {}
  http { access_log off; server {
    listen ${NEAR_ADDRESS}:8443 ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location / {
      proxy_pass http://127.0.0.1:8080;
      proxy_http_version 1.1;
      proxy_set_header Host $http_host;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection $http_connection;
      proxy_request_buffering off;
      client_max_body_size 0;
    }
  } }`;

const browser = await launch();
after(() => browser.close());
execFileSync("openssl", "req -x509 -newkey rsa:2048 -nodes -subj /CN=stage -keyout key.pem -out cert.pem".split(" "), {
  cwd: FOLDER,
  stdio: "ignore",
});
save("nginx.conf", PROXY);

/**
 * Starts the show and the proxy, and waits until both answer.
 * @param {import("node:test").TestContext} t
 * @param {...string} call
 */
async function serve(t, ...call) {
  const flags = `--windows 0 --web 8080 --web-host ${NEAR_ADDRESS}`.split(" ");
  for (const line of [
    [COMMAND, ...call, ...flags],
    ["nginx", "-p", FOLDER, "-c", "nginx.conf"],
  ]) {
    const child = spawn("ip", ["netns", "exec", NEAR, ...line], { cwd: FOLDER, stdio: "ignore" });
    t.after(() => child.kill() && once(child, "close"));
  }
  await eventually(() => void execFileSync("curl", ["-fsk", `${URL}/page/icon.svg`]));
}

test("a show is run and built from afar, and an upload that is cut off leaves nothing", async (t) => {
  const folder = join(FOLDER, "show");
  mkdirSync(folder);
  const clips = 'clips = { a.source = "color:#00ff00", b.source = "color:#0000ff" }\ncues = [{ clip = "b" }]';
  writeFileSync(join(folder, "show.toml"), `version = 2\ncanvas = "640x360"\n${clips}\n`);
  await serve(t, "studio", folder, "--web-edit-token", "correct-horse");
  const page = await openPage(t, browser, `${URL}/?token=correct-horse`, OPTIONS);
  await turns(page.getByRole("img", { name: "What stands by" }), [0, 0, 255]);

  await page.getByRole("link", { name: "Build" }).click();
  await page.getByRole("link", { name: "Media" }).click();
  const bytes = randomBytes(1 << 20);
  for (const [name, times] of Object.entries({ "short.mp4": 1, "long.mp4": 40 }))
    writeFileSync(join(FOLDER, name), Buffer.concat(Array(times).fill(bytes)));
  await page.locator("input[type=file]").setInputFiles(["short.mp4", "long.mp4"].map((name) => join(FOLDER, name)));
  await page.getByText("Saved as short.mp4").waitFor();
  assert(bytes.equals(readFileSync(join(folder, "short.mp4"))));
  await eventually(async () =>
    assert(
      await page.getByLabel("Upload of long.mp4").evaluate((/** @type {HTMLProgressElement} */ bar) => bar.value > 0),
    ),
  );

  // The link is full, and a cue still gets through.
  await page.getByRole("link", { name: "Run" }).click();
  await page.getByRole("button", { name: "GO" }).click();
  await turns(page.getByRole("img", { name: "Live preview" }), [0, 0, 255]);
  await page.goBack();
  await keepScreenshot(page, "distant-upload");
  await page.getByRole("button", { name: "Cancel" }).click();
  await eventually(() => assert.deepEqual(readdirSync(folder).sort(), ["short.mp4", "show.toml"]));
});

test(
  "/draw loads an image that takes longer than a dead link's silence",
  { skip: Boolean(process.env.FIREFOX) && "headless Firefox has no WebGL" },
  async (t) => {
    const image = save(
      "large.png",
      paint(2048, 1536, () => [255, 102, 0]),
    );
    const shader = save("large.glsl", "void mainImage(out vec4 c, vec2 at) { c = texture(iChannel0, vec2(0.5)); }");
    await serve(t, "show", shader, "--canvas", "64x36", "--fps", "5", "--set", `iChannel0=${image}`);
    await turns(await openPage(t, browser, `${URL}/draw`, { ignoreHTTPSErrors: true }), [255, 102, 0]);
  },
);
