import { h } from "../vendor/preact.js";
import { alert, send, showAlert } from "./commands.js";
import { redraw } from "./frames.js";
import { live, lockedBecause } from "./live.js";
import { button, clock } from "./parts.js";

/** @param {{ isBuilding: boolean }} props */
export function Header({ isBuilding }) {
  const { state, stats, about } = live;
  const [status, tone] = describeStatus();
  /** @type {(label: string, command: string, isOn: boolean | undefined, shortcut?: string) => unknown} */
  const hold = (label, command, isOn, shortcut) =>
    button(label, () => send({ command, value: !isOn }), {
      id: command,
      shortcut,
      "aria-pressed": live.isOnline && Boolean(isOn),
      disabled: Boolean(lockedBecause()),
    });
  /** @type {(label: string, href: string, isCurrent: boolean) => unknown} */
  const tab = (label, href, isCurrent) => h("a", { href, "aria-current": isCurrent ? "page" : undefined }, label);
  const canvas = stats && `${stats.canvas.width}×${stats.canvas.height} on ${stats.adapter.name}`;
  return h(
    "header",
    {},
    h("img", { src: "/page/icon.svg", alt: "", width: 32, height: 32 }),
    h(
      "div",
      { class: "identity" },
      h("h1", { title: canvas }, state?.source || "Framefan"),
      h("p", { id: "on-air" }, state?.timeline?.clip || canvas),
    ),
    about?.can_edit &&
      h("nav", { "aria-label": "Mode" }, [tab("Run", "#run", !isBuilding), tab("Build", "#build", isBuilding)]),
    h("span", { id: "status", role: "status", "data-tone": tone }, status),
    h("span", { id: "time", role: "timer", "aria-label": "Show time" }, clock(state?.time ?? 0, 3)),
    h("div", { class: "holds" }, [
      hold("Pause", "pause", state?.paused, isBuilding ? undefined : "P"),
      hold("Freeze", "freeze", state?.frozen),
      hold("Blackout", "blackout", state?.blackout, "B"),
    ]),
    h("div", { id: "alerts", role: "alert" }, notices()),
  );
}

function describeStatus() {
  const { state } = live;
  if (!live.isOnline || !state) return live.cause ? ["Offline", "bad"] : ["Connecting", ""];
  if (state.failure) return ["Failing", "bad"];
  if (state.blackout) return ["Blackout", "bad"];
  if (state.frozen) return ["Frozen", "warn"];
  return state.paused ? ["Paused", "warn"] : ["Live", "good"];
}

function notices() {
  const { state, restart, cause, isOnline } = live;
  const errors = isOnline && state ? state.errors : [];
  const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : "";
  const problem = state?.failure ?? errors.at(-1)?.message;
  /** @type {(text: string, tone: string, dismiss?: () => void) => unknown} */
  const notice = (text, tone, dismiss) =>
    text && h("p", { class: tone }, h("span", { title: text }, text), dismiss && button("Dismiss", dismiss));
  const dismissRestart = () => {
    live.restart = "";
    redraw();
  };
  return [
    notice(cause, "bad"),
    notice(restart, "warn", dismissRestart),
    notice(alert.text, "bad", () => showAlert("")),
    notice(isOnline && problem ? problem + more : "", state?.failure ? "bad" : "warn"),
    notice(isOnline && !live.about?.can_operate ? "This token is for viewing, so the controls are off." : "", "quiet"),
  ];
}
