// The show as Framefan last told it. Nothing else is ever shown as its state.

import { Link } from "../viewer/link.js";
import { redraw, redrawWithPicture } from "./frames.js";

/** Framefan speaks ten times a second. */
const SILENCE_MS = 3000;

export const live = {
  /** @type {import("./api.js").State | undefined} */
  state: undefined,
  /** @type {import("./api.js").Graph | undefined} */
  graph: undefined,
  /** @type {import("./api.js").Stats | undefined} */
  stats: undefined,
  /** @type {{ started: number, can_operate: boolean, can_edit: boolean, upload_limit: number } | undefined} */
  about: undefined,
  /** It changes with each edit that the show has taken. */
  edition: 0,
  /** It changes with each save of the show file. */
  saved: "",
  isOnline: false,
  /** Why it is not. */
  cause: "",
  /** What a restart has changed, until the operator has seen that. */
  restart: "",
};

/** Framefan's wall clock, less this page's steady one, in seconds. */
let clockOffset = 0;
/** @type {(() => void)[]} */
let waiting = [];

/** Seconds since 1970 by Framefan's clock, or a little before. */
export function serverTime() {
  return clockOffset + performance.now() / 1000;
}

/** Why no command can be given now, if none can. */
export function lockedBecause() {
  if (!live.isOnline) return "there is no connection to Framefan";
  if (!live.about?.can_operate) return "this token is for viewing";
  return live.state?.cluster?.is_connected === false ? "this node has lost the cluster's server" : "";
}

/** Until the state has what has been carried out by now. One message may have been on its way already. */
export async function confirmed() {
  for (let count = 0; count < 2 && live.isOnline; count++)
    await new Promise((heard) => waiting.push(() => heard(undefined)));
}

function wake() {
  // What comes of a command is shown at once.
  if (waiting.length || !live.isOnline) redraw();
  else redrawWithPicture();
  waiting.forEach((heard) => heard());
  waiting = [];
}

/** @param {import("./api.js").State} before @param {import("./api.js").State} now @param {number} started */
function describeRestart(before, now, started) {
  const holds = { Blackout: "blackout", Pause: "paused", Freeze: "frozen" };
  const ended = Object.entries(holds).filter(([, key]) => Object(before)[key] && !Object(now)[key]);
  const names = ended.map(([name]) => name);
  if (before.blackout_outputs.length > now.blackout_outputs.length) names.push("The blackout of single outputs");
  const lost = names.map((name) => ` ${name} is no longer on.`).join("");
  return `Framefan was restarted at ${new Date(1000 * started).toLocaleTimeString()}.${lost}`;
}

export function connect() {
  /** @param {any} message */
  const heard = ({ state, now, ...rest }) => {
    if (!state) return;
    link.send({ want: 1 });
    const before = live.state;
    const isRestart = rest.about && live.about && rest.about.started !== live.about.started;
    Object.assign(live, rest, { state: rest.about ? state : { ...before, ...state }, isOnline: true, cause: "" });
    if (isRestart && before) live.restart = describeRestart(before, state, rest.about.started);
    clockOffset = now - performance.now() / 1000;
    wake();
  };
  /** @param {string} cause */
  const notify = (cause) => {
    if (cause) Object.assign(live, { isOnline: false, cause });
    wake();
  };
  const link = new Link(
    "/page/console",
    {},
    { opened: () => link.send({ want: 2 }), heard, received() {}, notify },
    SILENCE_MS,
  );
}
