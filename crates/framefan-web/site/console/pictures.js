// The programme, what stands by, and the place in the clip.

import { Component, h } from "../vendor/preact.js";
import { Link } from "../viewer/link.js";
import { paintPicture } from "./frames.js";
import { Dragged } from "./inputs.js";
import { live } from "./live.js";
import { Panel, clock } from "./parts.js";

/** A larger preview would take time from the show's own outputs. */
const LARGEST = { width: 640, height: 360 };

/**
 * The canvas, or one output, a dozen times a second.
 * @extends {Component<{ label: string, output?: string }, { notice?: string }>}
 */
export class LivePicture extends Component {
  /** @type {Link | undefined} */
  #link;

  componentDidMount() {
    const canvas = /** @type {HTMLCanvasElement} */ (this.base?.firstChild);
    const query = { preview: "true", format: "jpeg", ...(this.props.output && { output: this.props.output }) };
    /** @param {ArrayBuffer} bytes */
    const received = async (bytes) => {
      const picture = await createImageBitmap(new Blob([bytes], { type: "image/jpeg" })).catch(() => undefined);
      // It asks for the next only while it is seen.
      paintPicture(() => {
        link.send({ want: 1 });
        if (!picture) return;
        // Even the same size again would have the page laid out anew.
        if (canvas.width !== picture.width || canvas.height !== picture.height)
          Object.assign(canvas, { width: picture.width, height: picture.height });
        canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(picture);
      });
    };
    const notify = (/** @type {string} */ notice) => this.setState({ notice });
    const heard = (/** @type {{ notice?: string }} */ { notice }) => notice !== undefined && notify(notice);
    const link = (this.#link = new Link("/page/stream", query, {
      opened: () => link.send({ size: LARGEST, want: 1 }),
      heard,
      received,
      notify,
    }));
  }

  componentWillUnmount() {
    this.#link?.close();
  }

  render() {
    const { notice } = this.state;
    return h(
      "div",
      { class: "picture" },
      h("canvas", { role: "img", "aria-label": this.props.label }),
      notice && h("p", {}, notice),
    );
  }
}

/**
 * A picture that Framefan draws on request. It keeps the last until the next has come, and asks for one at a time.
 * @extends {Component<{ label: string, url: string }, { shown?: string, hasFailed?: boolean }>}
 */
export class StillPicture extends Component {
  #asked = "";
  #isBusy = false;

  async #load() {
    const { url } = this.props;
    if (this.#isBusy || url === this.#asked) return;
    [this.#asked, this.#isBusy] = [url, true];
    const answer = await fetch(url).catch(() => undefined);
    const picture = answer?.ok ? await answer.blob().catch(() => undefined) : undefined;
    this.#isBusy = false;
    URL.revokeObjectURL(this.state.shown ?? "");
    this.setState({ shown: picture && URL.createObjectURL(picture), hasFailed: !picture });
  }

  componentDidMount() {
    this.#load();
  }

  componentDidUpdate() {
    this.#load();
  }

  componentWillUnmount() {
    URL.revokeObjectURL(this.state.shown ?? "");
  }

  render() {
    const { shown, hasFailed } = this.state;
    const picture = shown
      ? h("img", { src: shown, alt: this.props.label, draggable: false })
      : h("p", {}, hasFailed ? "No picture" : "Drawing…");
    return h("div", { class: "picture" }, picture);
  }
}

/** @param {{ state: import("./api.js").State }} props */
export function Pictures({ state }) {
  const { timeline } = state;
  const { width, height } = live.stats?.canvas ?? LARGEST;
  const style = { aspectRatio: String(Math.max(1, Math.min(width / height, 4))) };
  const viewers = [
    ["/view", "Streamed viewer"],
    ["/draw", "Drawn viewer"],
  ].map(([href, name]) => h("a", { href, target: "_blank" }, name));
  /** @type {(caption: string, kind: string, picture: import("./parts.js").Children) => import("./parts.js").Children} */
  const monitor = (caption, kind, picture) =>
    h("figure", { class: kind }, h("div", { style }, picture), h("figcaption", {}, caption));
  const fade = timeline?.previous ? `${timeline.previous} → ${Math.round(100 * timeline.progress)}% → ` : "";
  const standby = timeline?.standby;
  const query = new URLSearchParams({
    name: standby ?? "",
    clip: timeline?.clip ?? "",
    edition: `${live.about?.started}-${live.edition}`,
  });
  return h(
    Panel,
    { id: "preview", title: "Programme", note: viewers },
    h(
      "div",
      { class: "monitors" },
      monitor(
        timeline ? `On air: ${fade}${timeline.clip}` : "On air",
        "programme",
        h(LivePicture, { label: "Live preview" }),
      ),
      standby &&
        monitor(
          `Next: ${standby}`,
          "standby",
          h(StillPicture, { key: standby, label: "What stands by", url: `/page/standby?${query}` }),
        ),
    ),
    scrubBar(timeline ? timeline.clip_time : state.time, timeline ? timeline.clip_length : state.length),
  );
}

/** @param {number} time @param {number | null} length */
function scrubBar(time, length) {
  if (!length)
    return h(
      "p",
      { class: "scrub" },
      h("span", { id: "elapsed" }, clock(time)),
      h("span", { class: "quiet" }, "No end"),
    );
  const place = time % length;
  return h(
    "p",
    { class: "scrub" },
    h("span", { id: "elapsed" }, clock(place)),
    h(Dragged, {
      value: place,
      waitsForRelease: true,
      command: (text) => ({ command: "seek", value: Math.min(Number(text), Math.max(0, length - 0.1)) }),
      attributes: { min: 0, max: length, step: "any", "aria-label": "Position", "aria-valuetext": clock(place) },
    }),
    h(
      "span",
      { id: "remaining", class: length - place < 10 ? "warn" : "", title: "Time remaining" },
      `−${clock(Math.ceil(length - place))}`,
    ),
  );
}
