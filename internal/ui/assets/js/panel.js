// The panel beside the view. It takes the focus when it opens, and gives it back when it closes.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { go, here } from "./state.js";

let shownKey = "";
let opener = null;

export const closePanel = () => shownKey && go(here({ explain: "", target: "" }));

export function panel(key, kind, title, body) {
  return h("aside.panel", { "aria-labelledby": "panel-title", "data-key": key },
    h("header", {},
      h("div", {}, h("p.quiet", {}, kind), h("h2", { id: "panel-title", tabindex: -1 }, title)),
      h("button.tool", { "aria-label": "Close the panel", title: "Close (Esc)", onclick: closePanel }, icon("close"))),
    h("div.body", {}, body));
}

/** Call it after drawing, with the element that had the focus before. */
export function settleFocus(focused) {
  const key = document.querySelector(".panel")?.dataset.key ?? "";
  if (key === shownKey) return;
  shownKey = key;
  if (key) {
    if (focused.isConnected && focused !== document.body) opener = focused;
    document.getElementById("panel-title").focus();
  } else if (!focused.isConnected) {
    (opener?.isConnected ? opener : document.querySelector("main")).focus({ preventScroll: true });
  }
}
