import { centre, createTexture, link } from "./gl.js";
import { VERTEX_FLOATS, buildMountains } from "./mountains.js";
import { wordsOf } from "./uniforms.js";

/**
 * @typedef {import("./gl.js").Size} Size
 * @typedef {{ name: string, binding: number }} Block
 * @typedef {{ name: string, texture: number, sampler: number | null }} Sampler
 * @typedef {{ stages: { glsl: string, blocks: Block[], samplers: Sampler[] }[], blends: boolean }} Program
 * @typedef {{ size: Size, format: "light" | "coverage" | "plain" | "picture", mipmaps?: boolean }} Texture
 * @typedef {{ kind: string, index: number, repeat?: boolean, nearest?: boolean, mipmap?: boolean }} Binding
 * @typedef {{ program: number, vertices: number, bindings: Binding[], mesh?: import("./mountains.js").Mountains }} Draw
 * @typedef {{ target: number | null, clear: number[] | null, draws: Draw[] }} Pass
 * @typedef {{ textures: Texture[], uniforms: import("./uniforms.js").Uniform[], passes: Pass[] }} Plan
 * @typedef {{ size: Size, programs: Program[], present: Program, plan: Plan }} Drawing
 * @typedef {(uniforms: Int32Array[], time: number) => void} Step
 */

/** Carries out the engine's plan for a source, with the engine's shaders. */
export class Painter {
  /** @type {(() => void)[]} */
  #cleanUps = [];
  /** @type {WebGLTexture[]} */
  #textures = [];
  /** @type {Step[]} */
  #steps = [];
  #gl;
  #drawing;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Drawing} drawing
   * @param {ArrayBuffer[]} texels For each texture.
   */
  constructor(gl, drawing, texels) {
    this.#gl = gl;
    this.#drawing = drawing;
    try {
      this.#prepare(drawing, texels);
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** @param {import("./uniforms.js").Moment} moment */
  paint(moment) {
    const uniforms = this.#drawing.plan.uniforms.map((uniform) => wordsOf(uniform, this.#drawing.size, moment));
    for (const step of this.#steps) step(uniforms, moment.time);
  }

  dispose() {
    this.#cleanUps.splice(0).forEach((cleanUp) => cleanUp());
  }

  /**
   * @param {Drawing} drawing
   * @param {ArrayBuffer[]} texels
   */
  #prepare({ size, programs, present, plan }, texels) {
    const gl = this.#gl;
    /** @type {Texture[]} */
    const textures = [...plan.textures, { size, format: "picture" }];
    const picture = plan.textures.length;
    this.#textures = textures.map((texture, index) => this.#texture(texture, texels[index]));
    const linked = programs.map((program) => this.#link(program));
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    for (const { target, clear, draws } of plan.passes) {
      this.#steps.push(this.#target(this.#textures[target ?? picture], textures[target ?? picture].size, clear));
      this.#steps.push(...draws.map((draw) => this.#draw(draw, programs[draw.program], linked[draw.program])));
    }
    const last = { program: 0, vertices: 3, bindings: [{ kind: "texture", index: picture }] };
    this.#steps.push(() => centre(gl, size), this.#draw(last, present, this.#link(present)));
  }

  /**
   * @template T
   * @param {T} object
   * @param {(object: T) => void} remove A method of the context.
   */
  #own(object, remove) {
    this.#cleanUps.push(() => remove.call(this.#gl, object));
    return object;
  }

  /** @param {Program} program */
  #link({ stages }) {
    return this.#own(
      link(
        this.#gl,
        stages.map(({ glsl }) => glsl),
      ),
      this.#gl.deleteProgram,
    );
  }

  /**
   * @param {Texture} texture
   * @param {ArrayBuffer | undefined} texels
   */
  #texture({ size, format, mipmaps }, texels) {
    const gl = this.#gl;
    const longest = Math.max(size.width, size.height);
    if (longest > gl.getParameter(gl.MAX_TEXTURE_SIZE))
      throw new Error(`this browser has no textures of ${longest} pixels`);
    if (
      format === "light" &&
      !(gl.getExtension("EXT_color_buffer_float") ?? gl.getExtension("EXT_color_buffer_half_float"))
    ) {
      throw new Error("this browser cannot draw into half floats");
    }
    const storage = { light: gl.RGBA16F, coverage: gl.R8, plain: gl.RGBA8, picture: gl.SRGB8_ALPHA8 }[format];
    const texture = this.#own(
      createTexture(gl, storage, size, mipmaps ? 32 - Math.clz32(longest) : 1),
      gl.deleteTexture,
    );
    if (texels?.byteLength) {
      const channels = format === "coverage" ? gl.RED : gl.RGBA;
      gl.texSubImage2D(
        gl.TEXTURE_2D,
        0,
        0,
        0,
        size.width,
        size.height,
        channels,
        gl.UNSIGNED_BYTE,
        new Uint8Array(texels),
      );
    }
    if (mipmaps) gl.generateMipmap(gl.TEXTURE_2D);
    return texture;
  }

  /**
   * @param {WebGLTexture} texture
   * @param {Size} size
   * @param {number[] | null} clear
   * @returns {Step}
   */
  #target(texture, { width, height }, clear) {
    const gl = this.#gl;
    const framebuffer = this.#own(gl.createFramebuffer(), gl.deleteFramebuffer);
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    return () => {
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      gl.viewport(0, 0, width, height);
      if (clear) gl.clearBufferfv(gl.COLOR, 0, clear);
    };
  }

  /**
   * @param {Draw} draw
   * @param {Program} program
   * @param {WebGLProgram} linked
   * @returns {Step}
   */
  #draw({ vertices, bindings, mesh }, { stages, blends }, linked) {
    const gl = this.#gl;
    gl.useProgram(linked);
    const inputs = [
      ...stages.flatMap(({ blocks }) => blocks).map((block, slot) => this.#block(linked, block, slot, bindings)),
      ...stages
        .flatMap(({ samplers }) => samplers)
        .map((sampler, unit) => this.#sampler(linked, sampler, unit, bindings)),
      mesh ? this.#mesh(mesh, vertices) : () => gl.bindVertexArray(null),
    ];
    return (uniforms, time) => {
      gl.useProgram(linked);
      if (blends) gl.enable(gl.BLEND);
      else gl.disable(gl.BLEND);
      for (const input of inputs) input(uniforms, time);
      gl.drawArrays(gl.TRIANGLES, 0, vertices);
    };
  }

  /**
   * @param {WebGLProgram} linked
   * @param {Block} block
   * @param {number} slot
   * @param {Binding[]} bindings
   * @returns {Step}
   */
  #block(linked, { name, binding }, slot, bindings) {
    const gl = this.#gl;
    const index = gl.getUniformBlockIndex(linked, name);
    if (index === gl.INVALID_INDEX) return () => {};
    gl.uniformBlockBinding(linked, index, slot);
    const buffer = this.#own(gl.createBuffer(), gl.deleteBuffer);
    const words = new Int32Array(gl.getActiveUniformBlockParameter(linked, index, gl.UNIFORM_BLOCK_DATA_SIZE) / 4);
    return (uniforms) => {
      words.set(uniforms[bindings[binding].index].subarray(0, words.length));
      gl.bindBufferBase(gl.UNIFORM_BUFFER, slot, buffer);
      gl.bufferData(gl.UNIFORM_BUFFER, words, gl.DYNAMIC_DRAW);
    };
  }

  /**
   * @param {WebGLProgram} linked
   * @param {Sampler} pair
   * @param {number} unit
   * @param {Binding[]} bindings
   * @returns {Step}
   */
  #sampler(linked, pair, unit, bindings) {
    const gl = this.#gl;
    const { repeat, nearest, mipmap } = bindings[pair.sampler ?? pair.texture];
    const sampler = this.#own(gl.createSampler(), gl.deleteSampler);
    const [filter, edge] = [nearest ? gl.NEAREST : gl.LINEAR, repeat ? gl.REPEAT : gl.CLAMP_TO_EDGE];
    gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, filter);
    gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, mipmap ? gl.LINEAR_MIPMAP_LINEAR : filter);
    gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_S, edge);
    gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_T, edge);
    gl.uniform1i(gl.getUniformLocation(linked, pair.name), unit);
    return () => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, this.#textures[bindings[pair.texture].index]);
      gl.bindSampler(unit, sampler);
    };
  }

  /**
   * @param {import("./mountains.js").Mountains} mountains
   * @param {number} count
   * @returns {Step}
   */
  #mesh(mountains, count) {
    const gl = this.#gl;
    const [array, buffer] = [
      this.#own(gl.createVertexArray(), gl.deleteVertexArray),
      this.#own(gl.createBuffer(), gl.deleteBuffer),
    ];
    const vertices = new Float32Array(count * VERTEX_FLOATS);
    gl.bindVertexArray(array);
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    [4, 1].forEach((floats, location) => {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, floats, gl.FLOAT, false, 4 * VERTEX_FLOATS, 16 * location);
    });
    return (_, time) => {
      buildMountains(mountains, time, vertices);
      gl.bindVertexArray(array);
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.DYNAMIC_DRAW);
    };
  }
}
