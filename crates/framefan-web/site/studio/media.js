// The files in the show's folder: to look through, to add to, and to choose from.

import { live } from "../console/live.js";
import { Panel, button, inputOf } from "../console/parts.js";
import { Component, h } from "../vendor/preact.js";
import { changed, loadMedia, studio } from "./document.js";
import { formatBytes, upload, uploads } from "./uploads.js";

/** @typedef {import("./document.js").Media} Media */

export const PLAYABLE = ["picture", "video", "sound", "shader", "playlist", "folder"];
const PAGE = 48;
/** A browser has six connections to a server, and a command must never wait for one. */
const THUMBNAILS_AT_ONCE = 2;

/** @type {{ kinds: string[], take: (path: string) => unknown } | undefined} */
let asked;
/** @type {HTMLImageElement[]} Those that have come into view. */
const wanted = [];
let loading = 0;

const observer = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    observer.unobserve(target);
    wanted.push(/** @type {HTMLImageElement} */ (target));
  }
  loadThumbnails();
});

function loadThumbnails() {
  for (let image; loading < THUMBNAILS_AT_ONCE && (image = wanted.shift());) {
    if (!image.isConnected) continue;
    loading++;
    image.src = image.dataset.source ?? "";
    image
      .decode()
      .then(
        () => image.classList.add("loaded"),
        () => {},
      )
      .finally(() => {
        loading--;
        loadThumbnails();
      });
  }
}

/** @param {HTMLImageElement | null} image */
const observe = (image) => void (image && observer.observe(image));

/** @param {Media | undefined} media */
export function thumbnail(media) {
  const source =
    media &&
    ["picture", "video", "shader"].includes(media.kind) &&
    `/page/edit/thumbnail?${new URLSearchParams({ path: media.path, modified: String(media.modified) })}`;
  return h(
    "span",
    { class: "thumbnail" },
    media?.kind,
    source && h("img", { key: source, alt: "", draggable: false, "data-source": source, ref: observe }),
  );
}

/** @extends {Component<{ kinds?: string[], take?: (path: string) => unknown }, { search?: string, count?: number }>} */
class Library extends Component {
  componentDidMount() {
    loadMedia();
  }

  render() {
    const [{ kinds, take }, { search = "", count = PAGE }] = [this.props, this.state];
    const words = search.toLowerCase().split(/\s+/);
    const found = studio.media.filter(
      ({ path, kind }) =>
        (kinds?.includes(kind) ?? kind !== "folder") && words.every((word) => path.toLowerCase().includes(word)),
    );
    const tiles = found.slice(0, count).map((media) => {
      const { path, kind, size } = media;
      const parts = [
        thumbnail(media),
        h("b", {}, path === "." ? "The show's folder" : path),
        kind !== "folder" && h("small", {}, formatBytes(size)),
      ];
      return h(
        "li",
        { key: path },
        take ? button(parts, () => take(path), { "aria-label": path }) : h("div", {}, parts),
      );
    });
    const onChange = (/** @type {Event} */ event) => {
      upload([...(inputOf(event).files ?? [])]);
      inputOf(event).value = "";
    };
    const onDrop = (/** @type {DragEvent} */ event) => {
      event.preventDefault();
      upload([...(event.dataTransfer?.files ?? [])]);
    };
    const onInput = (/** @type {Event} */ event) => this.setState({ search: inputOf(event).value, count: PAGE });
    const pick = () => /** @type {HTMLElement} */ (this.base).querySelector("input")?.click();
    return h(
      "div",
      { class: "library", onDrop, onDragOver: (/** @type {Event} */ event) => event.preventDefault() },
      h(
        "div",
        { class: "actions" },
        h("input", { type: "file", multiple: true, hidden: true, onChange }),
        h("input", { type: "search", placeholder: "Search", "aria-label": "Search the media", value: search, onInput }),
        button("Upload…", pick),
        h("small", {}, `or drop files here, each of up to ${formatBytes(live.about?.upload_limit ?? 0)}`),
      ),
      h("ul", { class: "uploads" }, uploads.map(progress)),
      h("ul", { class: "tiles" }, tiles),
      found.length > count && button(`Show more of ${found.length}`, () => this.setState({ count: count + 2 * PAGE })),
      !found.length && h("p", { class: "quiet" }, search ? "No file has that name." : "There are no such files yet."),
    );
  }
}

/** @param {import("./uploads.js").Upload} upload */
function progress({ name, share, outcome, hasFailed, cancel }) {
  const running = [h("progress", { value: share, "aria-label": `Upload of ${name}` }), button("Cancel", cancel)];
  return h(
    "li",
    { class: "row" },
    h("span", {}, name),
    outcome ? h("span", { class: hasFailed ? "mistake" : "quiet", role: "status" }, outcome) : running,
  );
}

export function MediaPage() {
  return h(
    Panel,
    { id: "media", title: "Media", note: `${studio.media.filter(({ kind }) => kind !== "folder").length} files` },
    h(Library, {}),
  );
}

/** @param {string[]} kinds @param {(path: string) => unknown} take */
export function chooseMedia(kinds, take) {
  asked = { kinds, take };
  changed();
}

/** @param {HTMLDialogElement | null} dialog */
const open = (dialog) => queueMicrotask(() => dialog?.open || dialog?.showModal());

export function MediaPicker() {
  if (!asked) return null;
  const { kinds, take } = asked;
  const close = () => document.querySelector("dialog")?.close();
  const onClose = () => {
    asked = undefined;
    changed();
  };
  const choose = (/** @type {string} */ path) => {
    close();
    // A name with no folder and no extension could be taken for a scene's.
    take(/[./]/.test(path) ? path : `${path}/`);
  };
  return h(
    "dialog",
    { ref: open, onClose, "aria-label": "Choose a file" },
    h("p", { class: "row" }, h("span", {}, "Choose a file"), button("Close", close)),
    h(Library, { kinds, take: choose }),
  );
}
