// Sends files to the show's folder, one at a time.

import { live } from "../console/live.js";
import { changed, loadMedia } from "./document.js";

/** @typedef {{ name: string, share: number, outcome: string, hasFailed: boolean, cancel: () => void }} Upload */

/** @type {Upload[]} */
export const uploads = [];
let queue = Promise.resolve();

/** @param {number} bytes */
export function formatBytes(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** @param {Iterable<File>} files */
export function upload(files) {
  uploads.splice(0, Infinity, ...uploads.filter(({ outcome }) => !outcome));
  for (const file of files) {
    // Only this kind of request tells how far it has got.
    const request = new XMLHttpRequest();
    /** @type {(outcome: string, hasFailed: boolean) => void} */
    const end = (outcome, hasFailed) => {
      if (!entry.outcome) Object.assign(entry, { outcome, hasFailed });
      changed();
    };
    const cancel = () => {
      end("Cancelled", true);
      request.abort();
    };
    const entry = { name: file.name, share: 0, outcome: "", hasFailed: false, cancel };
    uploads.push(entry);
    const limit = live.about?.upload_limit ?? Infinity;
    if (file.size > limit) end(`It is past the limit of ${formatBytes(limit)}`, true);
    queue = queue.then(async () => {
      if (entry.outcome) return;
      request.open("PUT", `/page/edit/media?${new URLSearchParams({ name: file.name })}`);
      request.responseType = "json";
      request.upload.onprogress = ({ loaded, total }) => {
        entry.share = loaded / total;
        changed();
      };
      request.send(file);
      await new Promise((ended) => (request.onloadend = ended));
      const { path, error = "The connection broke off" } = request.response ?? {};
      end(path ? `Saved as ${path}` : error, !path);
      if (path) await loadMedia();
    });
  }
  changed();
}

addEventListener("beforeunload", (event) => uploads.some(({ outcome }) => !outcome) && event.preventDefault());
