import { Header } from "./console/header.js";
import { onChange } from "./console/frames.js";
import { connect, live } from "./console/live.js";
import { Run } from "./console/run.js";
import { listenToKeys } from "./console/shortcuts.js";
import { Build } from "./studio/build.js";
import { h, render } from "./vendor/preact.js";

function draw() {
  const isBuilding = live.about?.can_edit === true && location.hash.startsWith("#build");
  document.title = live.state?.source ? `${live.state.source} · Framefan` : "Framefan";
  document.body.classList.toggle("offline", !live.isOnline);
  const main = live.state && (isBuilding ? h(Build, {}) : h(Run, { state: live.state }));
  render([h(Header, { isBuilding }), main], /** @type {HTMLElement} */ (document.getElementById("page")));
}

// The cookie has the token by now, and an operator's screen is seen by many.
history.replaceState(null, "", location.pathname + location.hash);
addEventListener("hashchange", draw);
onChange(draw);
listenToKeys();
connect();
draw();
