// The page around the picture: its size, fullscreen and notices.

/** Each new size costs the engine buffers, so a drag has to pause first. */
const SETTLE_MS = 100;
const POINTING_MS = 2500;

/**
 * Keeps one canvas pixel on one physical pixel.
 * @param {HTMLCanvasElement} canvas
 * @param {(size: import("./gl.js").Size) => void} resized
 */
export function followSize(canvas, resized) {
  let timer = 0;
  const observer = new ResizeObserver(([entry]) => {
    const box = canvas.getBoundingClientRect();
    const exact = entry.devicePixelContentBoxSize?.[0];
    /** Safari has no exact size, and an emulated pixel ratio is left out of it. */
    const side = (/** @type {number} */ css, /** @type {number} */ physical = -9) =>
      Math.abs(physical - css * devicePixelRatio) <= 1.5 ? physical : Math.round(css * devicePixelRatio);
    const size = { width: side(box.width, exact?.inlineSize), height: side(box.height, exact?.blockSize) };
    if (!size.width || !size.height) return;
    const delay = timer ? SETTLE_MS : 0;
    clearTimeout(timer);
    timer = setTimeout(() => {
      Object.assign(canvas, size);
      resized(size);
    }, delay);
  });
  const observe = () => {
    observer.disconnect();
    observer.observe(
      canvas,
      "devicePixelContentBoxSize" in ResizeObserverEntry.prototype ? { box: "device-pixel-content-box" } : {},
    );
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", observe, { once: true });
  };
  observe();
}

/** @param {...(string | Node)} parts With none but "", the notice goes. */
export function notify(...parts) {
  const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));
  notice.replaceChildren(...parts);
  notice.className = "";
  notice.hidden = !notice.textContent;
}

/**
 * Sets up a viewer's page, and shows what `start` throws.
 * @param {(canvas: HTMLCanvasElement) => void} start
 */
export function runViewer(start) {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  const button = /** @type {HTMLElement} */ (document.getElementById("fullscreen"));
  const toggle = () => {
    const done = document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
    done.catch(() => notify("This browser does not allow fullscreen here."));
  };
  button.hidden = !document.fullscreenEnabled;
  if (document.fullscreenEnabled) {
    button.addEventListener("click", toggle);
    canvas.addEventListener("dblclick", toggle);
    addEventListener("keydown", (event) => {
      if (event.key.toLowerCase() === "f" && !(event.ctrlKey || event.metaKey || event.altKey || event.repeat))
        toggle();
    });
  }

  let timer = 0;
  const point = () => {
    document.body.classList.add("pointing");
    clearTimeout(timer);
    timer = setTimeout(() => document.body.classList.remove("pointing"), POINTING_MS);
  };
  addEventListener("pointermove", point);
  addEventListener("pointerdown", point);
  button.addEventListener("focus", point);

  // Browsers release the lock whenever the page is hidden, and offer it only on secure origins.
  const stayAwake = () => document.hidden || navigator.wakeLock?.request().catch(() => {});
  document.addEventListener("visibilitychange", stayAwake);
  stayAwake();

  try {
    notify("");
    start(canvas);
  } catch (error) {
    notify(/** @type {Error} */ (error).message);
  }
}
