import { notify, runViewer } from "./viewer/screen.js";
import { Stream } from "./viewer/stream.js";

runViewer((canvas) => {
  const format = new URLSearchParams(location.search).get("format");
  if (format && !["raw", "jpeg"].includes(format)) throw new Error("The format must be raw or jpeg.");
  new Stream(canvas, format ? { format } : {}, notify);
});
