import { FrameQueue } from "./frame-queue.js";
import { centre, createTexture, link, withContext } from "./gl.js";
import { Link } from "./link.js";
import { followSize } from "./screen.js";

/** @typedef {import("./gl.js").Size} Size */
/** @typedef {{ size: Size, pixels: Uint8Array | ImageBitmap | null }} Frame It has no pixels if it was damaged. */

const VERTEX = `#version 300 es
uniform vec2 size;
out vec2 texel;
void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  texel = corner * size;
  gl_Position = vec4(corner.x * 2.0 - 1.0, 1.0 - corner.y * 2.0, 0.0, 1.0);
}`;
const FRAGMENT = `#version 300 es
precision highp float;
uniform sampler2D picture;
uniform bool blueFirst;
in vec2 texel;
out vec4 colour;
void main() {
  vec3 found = texelFetch(picture, ivec2(texel), 0).rgb;
  colour = vec4(blueFirst ? found.bgr : found, 1.0);
}`;

/** Shows the engine's frames in a canvas. */
export class Stream {
  /** @type {FrameQueue<Frame>} */
  #queue = new FrameQueue();
  #shape = { size: { width: 0, height: 0 }, format: "raw" };
  /** Keeps frames in order, though decoding is not. */
  #arrivals = Promise.resolve();
  /** @type {Size | undefined} */
  #size;
  /** @type {Frame | undefined} */
  #current;
  #isDirty = false;
  /** @type {{ texture: WebGLTexture, frame: Frame } | undefined} */
  #uploaded;
  /** @type {(WebGLUniformLocation | null)[]} */
  #locations = [];
  #gl;
  #link;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Record<string, string>} query
   * @param {(text: string) => void} notify
   */
  constructor(canvas, query, notify) {
    this.#gl = withContext(canvas, (gl) => {
      const program = link(gl, [VERTEX, FRAGMENT]);
      gl.useProgram(program);
      this.#locations = ["size", "blueFirst"].map((name) => gl.getUniformLocation(program, name));
      [this.#uploaded, this.#isDirty] = [undefined, true];
    });
    this.#link = new Link("/page/stream", query, {
      opened: () => {
        this.#queue = new FrameQueue();
        this.#link.send({ size: this.#size, want: this.#queue.refresh(performance.now()).want });
      },
      heard: ({ shape, notice }) => {
        this.#shape = shape ?? this.#shape;
        if (notice !== undefined) notify(notice);
      },
      received: (bytes) => this.#receive(bytes),
      notify,
    });
    followSize(canvas, (size) => {
      [this.#size, this.#isDirty] = [size, true];
      this.#link.send({ size });
    });
    const refresh = (/** @type {number} */ time) => {
      requestAnimationFrame(refresh);
      if (!this.#gl.isContextLost()) this.#refresh(time);
    };
    requestAnimationFrame(refresh);
  }

  /** @param {ArrayBuffer} bytes */
  #receive(bytes) {
    const [{ size, format }, queue] = [this.#shape, this.#queue];
    const decoding =
      format === "raw"
        ? new Uint8Array(bytes)
        : createImageBitmap(new Blob([bytes], { type: "image/jpeg" }), { colorSpaceConversion: "none" }).catch(
            () => null,
          );
    this.#arrivals = this.#arrivals.then(async () => queue.add({ size, pixels: await decoding }, performance.now()));
  }

  /** @param {number} time */
  #refresh(time) {
    const { shown, skipped, want } = this.#queue.refresh(performance.now());
    const isNew = Boolean(shown?.pixels);
    for (const done of [...skipped, isNew ? this.#current : undefined]) {
      if (done?.pixels instanceof ImageBitmap) done.pixels.close();
    }
    if (isNew) this.#current = shown;
    if (want || shown) this.#link.send({ want, shown: isNew ? time : undefined, skipped: skipped.length });
    if (this.#current && (isNew || this.#isDirty)) this.#draw(this.#current);
    this.#isDirty = false;
  }

  /** @param {Frame} frame */
  #draw(frame) {
    const [gl, { size, pixels }, before] = [this.#gl, frame, this.#uploaded];
    const fits = before?.frame.size.width === size.width && before.frame.size.height === size.height;
    if (before && !fits) gl.deleteTexture(before.texture);
    this.#uploaded = { texture: fits ? before.texture : createTexture(gl, gl.RGBA8, size), frame };
    if (pixels instanceof ImageBitmap) gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    else gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, size.width, size.height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    centre(gl, size);
    gl.uniform2f(this.#locations[0], size.width, size.height);
    gl.uniform1i(this.#locations[1], Number(pixels instanceof Uint8Array));
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }
}
