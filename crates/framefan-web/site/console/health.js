import { h } from "../vendor/preact.js";
import { send } from "./commands.js";
import { Panel, button, timeOfDay } from "./parts.js";

/** Of feeds or nodes. Those in trouble come first. */
const MOST_LISTED = 100;

/** What is wrong now, and since when. @param {{ health: import("./api.js").HealthEntry[] }} props */
export function Problems({ health }) {
  const problems = health.filter(({ state }) => state !== "ok");
  if (!problems.length) return null;
  const items = problems.map(({ state, cause, since }) =>
    h("li", { class: state }, h("time", {}, `since ${timeOfDay(since)}`), cause),
  );
  const isKeptBack = problems.some(({ subject }) => subject === "edit");
  return h(
    Panel,
    { id: "health", title: "Problems" },
    h("ul", { id: "problems" }, items),
    isKeptBack && button("Reload", () => send({ command: "reload" }), { id: "reload" }),
  );
}

/** @param {{ errors: import("./api.js").State["errors"] }} props */
export function Errors({ errors }) {
  const items = errors.map(({ unix_time: time, message }) => h("li", {}, h("time", {}, timeOfDay(time)), message));
  return h(
    Panel,
    { id: "errors", title: "Recent errors", note: !errors.length && "None" },
    items.length > 0 && h("ol", { id: "errors", tabindex: 0 }, items.reverse()),
  );
}

/** @param {string} tone @param {string} word */
export function lamp(tone, word) {
  return h("span", { class: "lamp", "data-tone": tone }, word);
}

/** @param {string} state */
export function toneOf(state) {
  return ["ok", "live"].includes(state) ? "good" : ["warning", "connecting"].includes(state) ? "warn" : "bad";
}

/** @param {{ state: import("./api.js").State }} props */
export function Feeds({ state: { streams, health } }) {
  const others = health.filter(
    ({ subject, name }) => subject === "source" && streams.every((stream) => stream.name !== name),
  );
  const all = [...streams, ...others].sort(
    (a, b) => Number(toneOf(a.state) === "good") - Number(toneOf(b.state) === "good"),
  );
  const items = all
    .slice(0, MOST_LISTED)
    .map(({ name, state, cause }) =>
      h("li", {}, h("b", {}, name), lamp(toneOf(state), state), cause && h("small", {}, cause)),
    );
  return all.length ? h(Panel, { id: "feeds", title: "Feeds" }, h("ul", { class: "states" }, items)) : null;
}

/** @param {NonNullable<import("./api.js").State["cluster"]>} cluster */
export function Nodes({ node: own, nodes }) {
  const isWell = (/** @type {import("./api.js").Node} */ node) => node.is_up && !node.errors.length;
  const all = [own, ...nodes.filter(({ name }) => name !== own.name)].sort(
    (a, b) => Number(isWell(a)) - Number(isWell(b)),
  );
  const items = all.slice(0, MOST_LISTED).map((node) => {
    const { name, is_up: isUp, show, version, clip, fps, offset, errors } = node;
    const facts = [
      show && `${show} (${version?.slice(0, 8)})`,
      clip,
      `${fps.toFixed(0)} fps`,
      `clock ${(1000 * offset).toFixed(1)} ms ahead`,
    ];
    return h(
      "li",
      { key: name },
      h("b", {}, node === own ? `${name} (this one)` : name),
      lamp(isWell(node) ? "good" : isUp ? "warn" : "bad", isUp ? "up" : "down"),
      h("small", {}, [facts.filter(Boolean).join(" · "), ...errors].join("\n")),
    );
  });
  return h(
    Panel,
    { id: "nodes", title: "Nodes", note: `${all.filter((node) => node.is_up).length} of ${all.length} up` },
    h("ul", { class: "states" }, items),
  );
}
