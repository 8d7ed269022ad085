// The show file as it is on disk, and the changes to it. Each change is saved at once.

import { request } from "../console/api.js";
import { showAlert } from "../console/commands.js";
import { redraw } from "../console/frames.js";
import { live } from "../console/live.js";

/**
 * @typedef {(string | number)[]} Path
 * @typedef {{ op: "set" | "remove" | "insert" | "move" | "rename", at: Path, value?: unknown, to?: string | number }} Change
 * @typedef {{ path: string, kind: string, size: number, modified: number }} Media
 *
 * @typedef {object} Document
 * @property {string} revision
 * @property {any} show It is null if the file cannot be read.
 * @property {string[]} clips In the file's order.
 * @property {string[]} outputs
 * @property {{ at: string[], message: string, is_warning: boolean }[]} problems
 * @property {boolean} can_undo
 * @property {boolean} can_redo
 * @property {string | null} notice
 */

export const MEANWHILE =
  "The show was changed meanwhile, by hand or in another tab, so this is not saved. Look at it, and try again.";

const TOO_SOON = "The change before had not been saved yet, so this is not saved. Look at the show, and try again.";

export const studio = {
  /** @type {Document | undefined} */
  document: undefined,
  /** @type {any} */
  schema: undefined,
  /** @type {Media[]} */
  media: [],
  /** Counts the changes after which a place in the file may be another's: those made elsewhere, and rearrangements. */
  shifts: 0,
  /** Counts all that needs drawing. */
  version: 0,
  saving: 0,
  notice: "",
};

/** Requests go one after the other, each from the revision that the last has left. */
let queue = Promise.resolve("");
/** @type {string | undefined} */
let loadedAt;
/** Why a change that was begun before the latest shift is refused. */
let staleness = MEANWHILE;

/** @param {string} cause */
function shift(cause) {
  staleness = cause;
  studio.shifts++;
}

export function changed() {
  studio.version++;
  redraw();
}

/**
 * Gives what has gone wrong, or "".
 * @param {() => Promise<unknown>} work
 */
function enqueue(work) {
  return (queue = queue
    .then(work)
    .then(
      () => "",
      (error) => error.message,
    )
    .finally(changed));
}

async function reload() {
  const document = await request("/page/edit/show");
  if (document.revision !== studio.document?.revision) shift(MEANWHILE);
  studio.document = document;
}

export async function loadMedia() {
  studio.media = await request("/page/edit/media").catch(() => studio.media);
  changed();
}

/** Reads the file again if it has been saved. */
export function follow() {
  const stamp = `${live.about?.started} ${live.saved}`;
  if (!live.isOnline || loadedAt === stamp) return;
  if (loadedAt === undefined) loadMedia();
  loadedAt = stamp;
  const load = () =>
    Promise.all([reload(), studio.schema ?? request("/page/edit/schema").then((schema) => (studio.schema = schema))]);
  enqueue(load).then((failure) => {
    if (!failure) return;
    showAlert(`The show file cannot be read: ${failure}.`);
    setTimeout(() => (loadedAt = ""), 2000);
  });
}

/**
 * Gives what has gone wrong, or "".
 * @param {string} route
 * @param {object} body
 * @param {{ mark?: unknown, rearranges?: boolean }} options `mark` is `studio.shifts` as it was when the change was
 * begun, or null for a change that names no place.
 */
export function post(route, body, { mark = studio.shifts, rearranges = false } = {}) {
  studio.saving++;
  changed();
  return enqueue(async () => {
    try {
      const { shifts } = studio;
      if (mark !== null && mark !== shifts) throw new Error(staleness);
      studio.document = await request(`/page/edit/${route}`, { revision: studio.document?.revision, ...body }).catch(
        async (error) => {
          await reload().catch(() => {});
          throw shifts === studio.shifts ? error : new Error(MEANWHILE);
        },
      );
      if (rearranges) shift(TOO_SOON);
      studio.notice = studio.document?.notice ?? studio.notice;
    } finally {
      studio.saving--;
    }
  });
}

/** @param {Change[]} changes @param {unknown} [mark] */
export function save(changes, mark) {
  return post("show", { changes }, { mark, rearranges: changes.some(rearranges) });
}

/** @param {Change} change @param {number} _ @param {Change[]} all */
function rearranges({ op, at }, _, all) {
  const isEntry = typeof at.at(-1) === "number" || (at[0] === "clips" && at.length === 2);
  if (op === "remove") return isEntry || all.some((other) => other.op === "insert");
  return op === "insert" ? valueAt(at) !== undefined : op !== "set";
}

/**
 * For a change that has no field to show a mistake at. Tells whether it was saved.
 * @param {Promise<string>} saving
 */
export async function orAlert(saving) {
  const failure = await saving;
  showAlert(failure && `Not saved: ${failure}`);
  return !failure;
}

/** @param {...Change} changes */
export function change(...changes) {
  return orAlert(save(changes));
}

/** With no value, it takes the key away. @param {Path} at @param {unknown} value @returns {Change} */
export function put(at, value) {
  return value === undefined ? { op: "remove", at } : { op: "set", at, value };
}

/** @param {Path} at @returns {any} */
export function valueAt(at) {
  return at.reduce(
    (value, key) => (value && Object.hasOwn(value, key) ? value[key] : undefined),
    studio.document?.show,
  );
}

/** @param {Path} at */
export function problemAt(at) {
  const own = studio.document?.problems.filter((problem) => problem.at.join("\n") === at.join("\n"));
  return own?.map(({ message }) => message).join("\n");
}

/** The show's, in pixels. */
export function canvasSize() {
  const sides = String(valueAt(["canvas"]) ?? "").match(/\d+/g);
  return sides?.length === 2 ? sides.map(Number) : [1920, 1080];
}

/** @param {string} wish @param {string[]} taken */
export function freeName(wish, taken) {
  let name = wish;
  for (let number = 2; taken.includes(name); number++) name = `${wish} ${number}`;
  return name;
}
