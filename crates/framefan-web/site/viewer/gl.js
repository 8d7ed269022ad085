// Short forms for WebGL 2.

/** @typedef {{ width: number, height: number }} Size */

/**
 * Calls `prepare` now, and again whenever a lost context has come back.
 * @param {HTMLCanvasElement} canvas
 * @param {(gl: WebGL2RenderingContext) => void} prepare
 */
export function withContext(canvas, prepare) {
  const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
  if (!gl) throw new Error("This browser has no WebGL 2.");
  const start = () => {
    gl.disable(gl.DITHER);
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    prepare(gl);
  };
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
  canvas.addEventListener("webglcontextrestored", start);
  start();
  return gl;
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {string[]} sources A vertex and a fragment shader.
 */
export function link(gl, sources) {
  const program = gl.createProgram();
  const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, index) => {
    const shader = gl.createShader(type);
    if (!shader) throw new Error("the graphics context is lost");
    gl.shaderSource(shader, sources[index]);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return shader;
  });
  gl.linkProgram(program);
  const isLinked = gl.getProgramParameter(program, gl.LINK_STATUS);
  const log = isLinked ? "" : shaders.map((shader) => gl.getShaderInfoLog(shader)).join("");
  shaders.forEach((shader) => gl.deleteShader(shader));
  if (!isLinked) throw new Error(`this browser cannot compile it: ${log || gl.getProgramInfoLog(program)}`);
  return program;
}

/**
 * Makes a texture, and leaves it bound.
 * @param {WebGL2RenderingContext} gl
 * @param {GLenum} format
 * @param {Size} size
 * @param {number} levels
 */
export function createTexture(gl, format, { width, height }, levels = 1) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, levels, format, width, height);
  return texture;
}

/**
 * Clears the canvas, and aims at `size` whole pixels in its middle, where the engine would put them.
 * @param {WebGL2RenderingContext} gl
 * @param {Size} size
 */
export function centre(gl, { width, height }) {
  const left = Math.floor((gl.drawingBufferWidth - width) / 2);
  const bottom = Math.ceil((gl.drawingBufferHeight - height) / 2);
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  gl.clearColor(0, 0, 0, 1);
  gl.clear(gl.COLOR_BUFFER_BIT);
  gl.viewport(left, bottom, width, height);
}
