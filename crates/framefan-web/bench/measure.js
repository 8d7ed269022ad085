// Measures what pages cost and get, on Linux. `scripts/measure-web` runs it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { DESKTOP, WITHOUT_GPU, launch } from "../tests/support/browser.js";
import { FOLDER, Show } from "../tests/support/show.js";

/** @typedef {{ cpu: number, fps: number, megabytes: number[] }} Sample */
/** @typedef {(show: Show) => Promise<() => unknown>} Audience Connects, and gives a way to leave. */

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const SECONDS = Number(process.env.SAMPLE_SECONDS ?? 5);
const SETTLE_MS = 1000;
/** On full cores, a new page and its first still keep them busy for this long. */
const OPENING_MS = 5000;
/** Linux counts CPU time in these, on every architecture that has a browser. */
const TICKS_PER_SECOND = 100;

/** @param {Show} show */
function usage(show) {
  const read = (/** @type {string} */ file) => readFileSync(`/proc/${show.process.pid}/${file}`, "utf8");
  const [user, system] = read("stat").split(") ")[1].split(" ").slice(11, 13).map(Number);
  const megabytes = Number(read("status").match(/VmRSS:\s+(\d+)/)?.[1]) / 1024;
  return { cpuSeconds: (user + system) / TICKS_PER_SECOND, megabytes, now: performance.now() / 1000 };
}

/**
 * The engine's CPU in percent of a core, its memory before and after, and the mean rate of the `counted` outputs.
 * @param {Show} show
 * @param {(name: string) => boolean} counted
 * @returns {Promise<Sample>}
 */
async function sample(show, counted, seconds = SECONDS) {
  const read = async () => {
    /** @type {{ name: string, pictures: number }[]} */
    const all = (await show.get("stats")).outputs;
    const outputs = all.filter(({ name }) => counted(name));
    return { ...usage(show), pictures: outputs.reduce((sum, { pictures }) => sum + pictures, 0) / outputs.length };
  };
  const [before, , after] = [await read(), await sleep(1000 * seconds), await read()];
  const elapsed = after.now - before.now;
  return {
    cpu: (100 * (after.cpuSeconds - before.cpuSeconds)) / elapsed,
    fps: (after.pictures - before.pictures) / elapsed,
    megabytes: [before.megabytes, after.megabytes],
  };
}

/**
 * Takes the audiences in turn, so that other work on the machine hits them alike. Prints and gives their medians.
 * @param {Show} show
 * @param {(name: string) => boolean} counted
 * @param {Record<string, Audience>} audiences
 */
async function compare(show, counted, audiences) {
  const runs = Object.entries(audiences).map(([name, join]) => ({ name, join, samples: /** @type {Sample[]} */ ([]) }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { join, samples } of round % 2 ? runs.toReversed() : runs) {
      const leave = await join(show);
      await sleep(SETTLE_MS);
      samples.push(await sample(show, counted));
      await leave();
    }
  }
  return runs.map(({ name, samples }) => {
    const [cpu, fps] = [spread(samples.map(({ cpu }) => cpu)), spread(samples.map(({ fps }) => fps))];
    console.log(`  ${name.padEnd(16)} ${fps.text} fps, engine CPU ${cpu.text}%`);
    return { cpu: cpu.median, fps: fps.median };
  });
}

/** @param {number[]} values */
function spread(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const median = (sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2;
  return { median, text: `${median.toFixed(1)} (${sorted[0].toFixed(1)} to ${sorted.at(-1)?.toFixed(1)})` };
}

/**
 * Speaks as the streamed viewer does at 640x360, but decodes nothing.
 * @param {Show} show
 * @param {string} format
 */
async function connect(show, format) {
  const socket = new WebSocket(`${show.url.replace("http", "ws")}/page/stream?format=${format}`);
  const report = () => socket.send(JSON.stringify({ want: 1, shown: performance.now() }));
  socket.on("message", (_, isFrame) => isFrame && report());
  await once(socket, "open");
  socket.send(JSON.stringify({ size: { width: 640, height: 360 }, want: 3 }));
  return socket;
}

/** @type {(count: number) => Audience} */
const clients = (count) => async (show) => {
  const sockets = await Promise.all(Array.from({ length: count }, () => connect(show, "jpeg")));
  return () => sockets.forEach((socket) => socket.terminate());
};

/** @type {Audience} It goes on asking for raw frames, and reads none. */
const stuckClient = async (show) => {
  const socket = await connect(show, "raw");
  socket.pause();
  const asking = setInterval(() => socket.send(JSON.stringify({ want: 1 })), 16);
  return () => {
    clearInterval(asking);
    socket.terminate();
  };
};

/**
 * @param {string} title
 * @param {Show} show
 * @param {(show: Show) => Promise<void>} measure
 */
async function section(title, show, measure) {
  try {
    console.log(`\n${title}, on ${(await (await show.ready()).get("stats")).adapter.name}`);
    await measure(show);
    console.log(`  load average ${loadavg()[0].toFixed(1)}`);
  } finally {
    await show.stop();
  }
}

const isPage = (/** @type {string} */ name) => name.startsWith("page ");

async function measureClients() {
  for (const scene of ["clock", "nebula"]) {
    await section(
      `Compressed clients of ${scene} at 640x360`,
      new Show([scene, "--canvas", "640x360"]),
      async (show) => {
        const [one, twenty] = await compare(show, isPage, { "1 client": clients(1), "20 clients": clients(20) });
        const ratio = twenty.cpu / one.cpu;
        console.log(
          `  20 cost ${ratio.toFixed(2)}x one, and ${((ratio * one.fps) / twenty.fps).toFixed(2)}x per frame`,
        );
      },
    );
  }
}

async function measurePage() {
  const browser = await launch();
  /** @type {(route: string) => Audience} */
  const page = (route) => async (show) => {
    const page = await browser.newPage({ viewport: { width: 1920, height: 120 } });
    await page.goto(show.url + route);
    await sleep(SETTLE_MS);
    return () => page.close();
  };
  const pages = Object.fromEntries(["/view", "/view?format=jpeg", "/draw"].map((route) => [route, page(route)]));
  await section(`One page of clock at 1920x120 in Chromium ${browser.version()}`, new Show(["clock"]), async (show) => {
    await compare(show, isPage, pages);
  }).finally(() => browser.close());
}

async function startDisplay(size = "1920x1080") {
  const xvfb = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", `${size}x24`], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const display = `:${String((await once(xvfb.stdout, "data"))[0]).trim()}`;
  return { display, stop: () => xvfb.kill() };
}

async function measureStuckClient() {
  const { display, stop } = await startDisplay();
  const call = ["clock", "--canvas", "640x360", "--windows", "4", "--size", "640x360"];
  await section("Four windows of clock at 640x360", new Show(call, display), async (show) => {
    const isWindow = (/** @type {string} */ name) => !isPage(name);
    const [alone, beside] = await compare(show, isWindow, { alone: async () => () => {}, "stuck client": stuckClient });
    console.log(`  a stuck client changes their rate by ${(100 * (beside.fps / alone.fps - 1)).toFixed(1)}%`);
    const leave = await stuckClient(show);
    await sleep(SETTLE_MS);
    // Shorter than the engine's patience with such a client.
    const { megabytes } = await sample(show, isWindow, 25);
    console.log(`  memory over 25 s of it: ${megabytes.map((value) => value.toFixed(1)).join(" to ")} MiB`);
    leave();
  }).finally(stop);
}

/** @type {Audience} Asks for all that a console does, as if from another machine, and draws nothing. */
const distantConsole = async (show) => {
  /** @type {(route: string, first: object) => Promise<WebSocket>} */
  const open = async (route, first) => {
    const socket = new WebSocket(`${show.url.replace("http", "ws")}/page/${route}`);
    socket.on("message", () => socket.send(JSON.stringify({ want: 1 })));
    await once(socket, "open");
    socket.send(JSON.stringify(first));
    return socket;
  };
  const sockets = [
    await open("console", { want: 2 }),
    await open("stream?preview=true&format=jpeg", { size: { width: 640, height: 360 }, want: 1 }),
  ];
  return () => sockets.forEach((socket) => socket.terminate());
};

/** A folder with 1,000 pictures and 200 clips, of which the first is a 720p60 video. */
function writeLargeShow() {
  mkdirSync(join(FOLDER, "media"));
  for (const call of [
    "-f lavfi -i testsrc2=s=1280x720 -frames:v 1000 media/%04d.jpg",
    "-f lavfi -i testsrc2=s=1280x720:r=60:d=20 -preset veryfast film.mp4",
  ]) {
    execFileSync("ffmpeg", `-v error ${call}`.split(" "), { cwd: FOLDER });
  }
  const clip = (/** @type {unknown} */ _, /** @type {number} */ index) => {
    const source = index ? `media/${String(index).padStart(4, "0")}.jpg` : "film.mp4";
    return `[clips.c${index}]\nsource = "${source}"\n[[cues]]\nclip = "c${index}"\n`;
  };
  writeFileSync(
    join(FOLDER, "large.toml"),
    `version = 2\ncanvas = "1280x720"\n${Array.from({ length: 200 }, clip).join("")}`,
  );
  return join(FOLDER, "large.toml");
}

async function measureConsole() {
  const [file, { display, stop }] = [writeLargeShow(), await startDisplay("9600x5400")];
  const browser = await launch(WITHOUT_GPU);
  /** @type {(waitMs: number) => Audience} */
  const localConsole = (waitMs) => async (show) => {
    const page = await browser.newPage(DESKTOP);
    await page.goto(show.url);
    await sleep(waitMs);
    return () => page.close();
  };
  // The second fills the cores.
  for (const [windows, size] of [
    ["100", "384x216"],
    ["100", "960x540"],
  ]) {
    const call = [file, "--edit", "--mute", "--windows", windows, "--size", size];
    await section(
      `A show of 200 clips and 1,000 files, in ${windows} windows of ${size}`,
      new Show(call, display),
      async (show) => {
        const audiences = {
          alone: async () => () => {},
          "distant console": distantConsole,
          "Chromium, open": localConsole(OPENING_MS),
          "Chromium, new": localConsole(0),
        };
        const [alone, ...beside] = await compare(show, () => true, audiences);
        const [distant, open, opening] = beside.map(({ fps }) => (100 * (1 - fps / alone.fps)).toFixed(1));
        console.log(
          `  a console costs them ${distant}% of their rate; with its browser on the same cores ${open}%, and ${opening}% as it opens`,
        );
        for (const [route, control] of [
          ["", "#next:enabled"],
          ["#build", "#clip-panel input"],
          ["#build/media", ".tiles li:nth-child(48)"],
        ]) {
          const seconds = [];
          for (let round = 0; round < ROUNDS; round++) {
            const page = await browser.newPage(DESKTOP);
            const began = performance.now();
            await page.goto(`${show.url}/${route}`);
            await page.locator(control).first().waitFor();
            seconds.push((performance.now() - began) / 1000);
            await page.close();
          }
          console.log(`  /${route} is usable after ${spread(seconds).text} s`);
        }
      },
    );
  }
  await browser.close();
  stop();
}

/** @type {Record<string, () => Promise<void>>} */
const PARTS = { clients: measureClients, page: measurePage, stuck: measureStuckClient, console: measureConsole };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!(chosen.every((part) => part in PARTS) && ROUNDS >= 1 && SECONDS > 0)) {
  console.error(`The parts are ${Object.keys(PARTS).join(", ")}, and ROUNDS and SAMPLE_SECONDS are positive numbers.`);
  process.exit(2);
}
console.log(`${availableParallelism()} x ${cpus()[0].model}; medians and ranges of ${ROUNDS} rounds of ${SECONDS} s`);
for (const part of chosen) await PARTS[part]();
