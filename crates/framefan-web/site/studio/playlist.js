// Puts a playlist in order. A folder plays by name, so it first becomes an .m3u file.

import { request } from "../console/api.js";
import { TextField } from "../console/inputs.js";
import { parseNumber } from "../console/numbers.js";
import { Panel, button } from "../console/parts.js";
import { Component, h } from "../vendor/preact.js";
import { change, freeName, loadMedia, orAlert, post, put, studio, valueAt } from "./document.js";
import { labelled } from "./form.js";
import { List, choose, chosenIn } from "./list.js";
import { chooseMedia, thumbnail } from "./media.js";

/** @typedef {{ lines: string[], source: string }} Item With the comments and directives before it. */
/** @typedef {{ revision: string, head: string[], items: Item[], tail: string[] }} Listing */

/** @param {string | undefined} source */
export function isPlaylist(source) {
  const path = source?.replace(/^\.\/|\/$/g, "");
  return (
    path !== undefined &&
    (/\.m3u$/i.test(path) || studio.media.some((media) => media.kind === "folder" && media.path === (path || ".")))
  );
}

/** @extends {Component<{ at: import("./document.js").Path }, { listing?: Listing, failure?: string }>} */
export class Playlist extends Component {
  /** @type {unknown} */
  #readFor;

  get #path() {
    return String(valueAt(this.props.at));
  }

  async #read() {
    this.#readFor = studio.document;
    await request(`/page/edit/playlist?${new URLSearchParams({ path: this.#path })}`).then(
      (listing) => this.setState({ listing, failure: "" }),
      (error) => this.setState({ listing: undefined, failure: error.message }),
    );
  }

  /** @param {Item[]} items */
  async #save(items) {
    const failure = await post("playlist", { path: this.#path, listing: { ...this.state.listing, items } });
    await this.#read();
    return failure;
  }

  /** @param {Item[]} items */
  async #fromFolder(items) {
    const taken = studio.media.map(({ path }) => path.toLowerCase().replace(/\.m3u$/, ""));
    const path = `${freeName("playlist", taken)}.m3u`;
    const listing = { revision: "", head: ["#EXTM3U"], items, tail: [] };
    if (await orAlert(post("playlist", { path, listing })))
      await Promise.all([loadMedia(), change(put(this.props.at, path))]);
  }

  /** @param {Item[]} items @param {number} index */
  #directives(items, index) {
    /** @type {(label: string, name: string, placeholder: string, write: (text: string, old: string) => string) => import("../console/parts.js").Children} */
    const field = (label, name, placeholder, write) => {
      const { lines, source } = items[index];
      const old = lines.find((line) => line.toUpperCase().startsWith(name));
      const value = old?.slice(name.length).trim() ?? "";
      const commit = (/** @type {string} */ text) => {
        const own = [
          ...lines.filter((line) => line !== old),
          ...(text.trim() ? [name + write(text.trim(), value)] : []),
        ];
        return this.#save(items.map((item, at) => (at === index ? { source, lines: own } : item)));
      };
      const shown = name === "#WHEN:" ? value : value.replace(/^-1|[, ].*/g, "");
      return labelled(
        label,
        h(TextField, {
          key: `${index} ${source}`,
          value: shown,
          commit,
          attributes: { "aria-label": label, placeholder },
        }),
      );
    };
    return [
      field(
        "Item's seconds",
        "#EXTINF:",
        "as the clip says",
        (text, old) => `${parseNumber(text)},${old.split(",").slice(1).join(",")}`,
      ),
      field("Item's schedule", "#WHEN:", "sat-sun 10:00-16:00", (text) => text),
    ];
  }

  render() {
    if (this.#readFor !== studio.document) this.#read();
    const { listing, failure } = this.state;
    if (!listing)
      return failure ? h(Panel, { id: "playlist", title: "Playlist" }, h("p", { class: "mistake" }, failure)) : null;
    const { items } = listing;
    if (!this.#path.toLowerCase().endsWith(".m3u")) {
      return h(
        Panel,
        { id: "playlist", title: "Playlist" },
        h(
          "p",
          { class: "row" },
          h("span", {}, `The folder's ${items.length} files play by name, and new ones join by themselves.`),
          button("Order them by hand", () => this.#fromFolder(items)),
        ),
      );
    }
    const [name, folder] = [`playlist ${this.#path}`, this.#path.replace(/^\.\//, "").split("/").slice(0, -1)];
    const media = new Map(studio.media.map((media) => [media.path, media]));
    const entries = items.map(({ source }) => [
      thumbnail(media.get([...folder, source].join("/"))),
      h("b", {}, source),
    ]);
    const without = (/** @type {number} */ index) => items.filter((_, at) => at !== index);
    /** @type {(index: number, to: number) => Promise<boolean>} */
    const move = (index, to) =>
      orAlert(this.#save([...without(index).slice(0, to), items[index], ...without(index).slice(to)]));
    const add = async (/** @type {string} */ path) => {
      const own = path.split("/");
      const shared = folder.findIndex((part, at) => part !== own[at]);
      const source =
        shared < 0 ? own.slice(folder.length) : [...folder.slice(shared).map(() => ".."), ...own.slice(shared)];
      if (await orAlert(this.#save([...items, { source: source.join("/"), lines: [] }]))) choose(name, items.length);
    };
    const current = chosenIn(name, items.length);
    return [
      h(
        List,
        {
          name,
          title: "Playlist",
          entries,
          move,
          remove: (index) => orAlert(this.#save(without(index))),
          note: this.#path,
        },
        button("Add an item…", () => chooseMedia(["picture", "video", "sound", "shader"], add)),
      ),
      current >= 0 &&
        h(Panel, { id: "item", title: "Item", note: items[current].source }, this.#directives(items, current)),
    ];
  }
}
