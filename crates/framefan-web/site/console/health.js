import { byId, html, rebuild } from "./dom.js";

/** More outputs than this get no buttons of their own. */
const MOST_OUTPUTS = 12;

/**
 * Lists what is wrong now, and since when.
 * @param {import("./api.js").HealthEntry[]} health
 */
export function showProblems(health) {
  const problems = health.filter(({ state }) => state !== "ok");
  byId("health-panel").hidden = !problems.length;
  byId("reload").hidden = !problems.some(({ subject }) => subject === "edit");
  rebuild(byId("problems"), problems, () =>
    problems.map(({ state, cause, since }) =>
      html(
        "li",
        { class: state },
        html("time", {}, `since ${new Date(1000 * since).toLocaleTimeString()}`),
        cause ?? "",
      ),
    ),
  );
}

/**
 * Gives each output a blackout and a freeze of its own, if there are several.
 * @param {import("./api.js").State} state
 * @param {import("./parameters.js").Send} send
 */
export function showHolds({ health, blackout_outputs: black, frozen_outputs: frozen }, send) {
  const all = health.filter(({ subject }) => subject === "output").map(({ name }) => name);
  const isHeld = (/** @type {string} */ name) => black.includes(name) || frozen.includes(name);
  const outputs = all.length > 1 && all.length <= MOST_OUTPUTS ? all : all.filter(isHeld);
  /** @type {(command: string, label: string, output: string) => HTMLElement} */
  const button = (command, label, output) => {
    const element = html("button", { type: "button", "data-command": command, "data-output": output }, label);
    element.ariaLabel = `${label}: ${output}`;
    element.onclick = () => send({ command, output, value: element.ariaPressed !== "true" });
    return element;
  };
  rebuild(byId("holds"), outputs, () =>
    outputs.map((name) =>
      html("div", {}, html("span", {}, name), button("freeze", "Hold", name), button("blackout", "Black", name)),
    ),
  );
  for (const element of byId("holds").querySelectorAll("button")) {
    const { command, output = "" } = element.dataset;
    element.ariaPressed = String((command === "freeze" ? frozen : black).includes(output));
  }
}
