import { centre, withContext } from "./viewer/gl.js";
import { Link } from "./viewer/link.js";
import { Painter } from "./viewer/painter.js";
import { followSize, notify, runViewer } from "./viewer/screen.js";
import { ShowClock } from "./viewer/show-clock.js";

const PING_MS = 250;
/** What is drawn in one refresh is displayed in the next. */
const DISPLAY_LEAD_MS = 16;

/** Draws the source in this page, by the engine's clock and parameters. */
class Drawn {
  #clock = new ShowClock();
  /** @type {{ blackout: boolean, parameters: import("./viewer/uniforms.js").Parameter[] }} */
  #state = { blackout: false, parameters: [] };
  /** @type {ArrayBuffer[]} They come in pieces, ahead of their drawing. */
  #texels = [];
  /** @type {[import("./viewer/painter.js").Drawing, ArrayBuffer[]] | undefined} */
  #drawing;
  /** @type {Painter | undefined} */
  #painter;
  /** @type {import("./viewer/gl.js").Size | undefined} */
  #size;
  /** @type {WebGLSync[]} Frames that the GPU has yet to finish. */
  #unfinished = [];
  /** @type {import("./viewer/uniforms.js").Counters | undefined} */
  #counters;
  #paintedTime = NaN;
  #isDirty = false;
  #gl;
  #link;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#gl = withContext(canvas, (gl) => {
      [this.#painter, this.#unfinished] = [undefined, []];
      this.#prepare(gl);
    });
    this.#link = new Link(
      "/page/draw",
      {},
      {
        opened: () => {
          this.#texels = [];
          this.#link.send({ size: this.#size, ping: performance.now() });
        },
        heard: (message) => this.#hear(message),
        received: (bytes) => this.#texels.push(bytes),
        notify,
      },
    );
    followSize(canvas, (size) => {
      [this.#size, this.#isDirty] = [size, true];
      this.#link.send({ size });
    });
    setInterval(() => this.#link.send({ ping: performance.now() }), PING_MS);
    const refresh = (/** @type {number} */ now) => {
      requestAnimationFrame(refresh);
      if (!this.#gl.isContextLost()) this.#refresh(now);
    };
    requestAnimationFrame(refresh);
  }

  /** @param {any} message */
  #hear({ state, echo, drawing, lengths, undrawable }) {
    if (state) {
      const { blackout, parameters } = state;
      this.#counters = state.counters ?? undefined;
      this.#clock.observe(state, performance.now(), echo);
      this.#isDirty ||= JSON.stringify({ blackout, parameters }) !== JSON.stringify(this.#state);
      this.#state = { blackout, parameters };
    }
    if (drawing || undrawable) {
      this.#drawing = drawing && [drawing, join(this.#texels.splice(0), lengths)];
      this.#prepare(this.#gl);
    }
    if (undrawable) pointToStream(undrawable);
  }

  /** @param {WebGL2RenderingContext} gl */
  #prepare(gl) {
    this.#painter?.dispose();
    [this.#painter, this.#isDirty] = [undefined, true];
    if (!this.#drawing || gl.isContextLost()) return;
    try {
      this.#painter = new Painter(gl, ...this.#drawing);
      notify("");
    } catch (error) {
      pointToStream(/** @type {Error} */ (error).message);
    }
  }

  /** @param {number} now */
  #refresh(now) {
    const gl = this.#gl;
    // Refreshes can outrun a slow GPU. Frames queued behind it would come late, and count as shown.
    while (this.#unfinished.length && gl.getSyncParameter(this.#unfinished[0], gl.SYNC_STATUS) === gl.SIGNALED) {
      gl.deleteSync(this.#unfinished.shift() ?? null);
    }
    if (this.#unfinished.length > 2) return;

    const time = this.#clock.read(now + DISPLAY_LEAD_MS);
    const painter = this.#state.blackout ? undefined : this.#painter;
    if (painter && (this.#isDirty || time !== this.#paintedTime)) {
      painter.paint({
        time,
        delta: Math.max(0, time - this.#paintedTime || 0),
        parameters: this.#state.parameters,
        counters: this.#counters,
      });
      const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
      if (fence) this.#unfinished.push(fence);
      this.#link.send({ shown: now });
    } else if (this.#isDirty) {
      centre(gl, { width: 1, height: 1 });
    }
    [this.#paintedTime, this.#isDirty] = [time, false];
  }
}

/**
 * Each texture's bytes. No piece is part of two.
 * @param {ArrayBuffer[]} pieces
 * @param {number[]} lengths
 */
function join(pieces, lengths) {
  let next = 0;
  return lengths.map((length) => {
    const bytes = new Uint8Array(length);
    for (let filled = 0; filled < length; filled += pieces[next++].byteLength)
      bytes.set(new Uint8Array(pieces[next]), filled);
    return bytes.buffer;
  });
}

/** @param {string} reason */
function pointToStream(reason) {
  const link = Object.assign(document.createElement("a"), { href: `/view${location.search}`, text: "streamed viewer" });
  notify("This source needs the ", link, `: ${reason}.`);
}

runViewer((canvas) => new Drawn(canvas));
