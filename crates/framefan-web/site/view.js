import { notify, runViewer } from "./viewer/screen.js";
import { Stream } from "./viewer/stream.js";

runViewer((canvas) => {
  const wishes = new URLSearchParams(location.search);
  const format = wishes.get("format")?.toLowerCase().replace("jpg", "jpeg");
  const output = wishes.get("output");
  if (format && !["raw", "jpeg"].includes(format)) throw new Error("The format must be raw or jpeg.");
  new Stream(canvas, { ...(format ? { format } : {}), ...(output ? { output } : {}) }, notify);
});
