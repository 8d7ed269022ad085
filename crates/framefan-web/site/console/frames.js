// When the page is drawn. A browser's cost is mostly for each frame, so the state shares the preview's frames.

/** A preview that moves has its next picture within this. */
const PICTURE_MS = 100;

let draw = () => {};
let isDrawDue = false;
let pictureAt = -Infinity;
/** Set while a change waits for a picture. */
let timer = 0;

/** @param {() => void} listener */
export function onChange(listener) {
  draw = listener;
}

export function redraw() {
  clearTimeout(timer);
  timer = 0;
  if (isDrawDue) return;
  isDrawDue = true;
  requestAnimationFrame(() => {
    isDrawDue = false;
    draw();
  });
}

export function redrawWithPicture() {
  if (performance.now() - pictureAt > PICTURE_MS) redraw();
  else timer ||= setTimeout(redraw, PICTURE_MS);
}

/** It is called only while the page is seen. @param {() => void} paint */
export function paintPicture(paint) {
  pictureAt = performance.now();
  requestAnimationFrame(paint);
  if (timer) redraw();
}
