// Draws the whole page from the address and the server's answers, whenever either changes.

import { ask, drawing, takeToken } from "./api.js";
import { h, patch } from "./dom.js";
import { header } from "./header.js";
import { handleKey, keysDialog } from "./keys.js";
import { settleFocus } from "./panel.js";
import { drawWith, followLink, param } from "./state.js";
import { cardinality } from "./views/cardinality.js";
import { delivery } from "./views/delivery.js";
import { explainPanel } from "./views/explain.js";
import { hierarchy } from "./views/hierarchy.js";
import { remotes } from "./views/remotes.js";
import { shippers } from "./views/shippers.js";
import { targetPanel } from "./views/target.js";
import { targets } from "./views/targets.js";

// A view is {id, title, draw, faults}. Both functions get the overview: draw its source, and faults its data.
const views = [hierarchy, targets, cardinality, delivery, shippers, remotes];

function skipToView(event) {
  event.preventDefault();
  document.querySelector("main").focus();
}

function page() {
  const view = views.find(({ id }) => id === param("view")) ?? views[0];
  const overview = ask("overview");
  const content = view.draw(overview);
  const panel = param("explain") ? explainPanel(param("explain")) : param("target") && targetPanel(param("target"));
  document.title = [view.title, ask("session").data?.context, "Gleaner"].filter(Boolean).join(" · ");
  return [
    h("a.skip", { href: "#view", onclick: skipToView }, "Skip to the view"),
    header(views, view, overview),
    h("main", { id: "view", tabindex: -1, "data-key": view.id }, h("div.view", {}, content)),
    panel,
  ].filter(Boolean);
}

let busy = false;

function draw() {
  // Taking an element away fires its blur handler, which may ask for another drawing.
  if (busy) return queueMicrotask(draw);
  busy = true;
  try {
    const focused = document.activeElement;
    takeToken();
    drawing(() => patch(document.getElementById("app"), page()));
    settleFocus(focused);
  } finally {
    busy = false;
  }
}

document.body.append(keysDialog(views.length));
addEventListener("click", followLink);
addEventListener("keydown", handleKey);
drawWith(draw);
draw();
