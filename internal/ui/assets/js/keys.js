// Keys that work anywhere outside a field, and the dialog that lists them.

import { refresh } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { closePanel } from "./panel.js";
import { facts } from "./parts.js";
import { switchTheme } from "./theme.js";

const element = (id) => document.getElementById(id);

export const showKeys = () => element("keys").showModal();

const shortcuts = {
  e: ["Explain an object", () => element("finder").focus()],
  "/": ["Search this view", () => (element("filter") ?? element("finder")).focus()],
  r: ["Read the cluster again", () => refresh({ fresh: true })],
  t: ["Switch the theme", switchTheme],
  "?": ["Show these keys", showKeys],
};

export function handleKey(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || element("keys").open) return;
  const typing = event.target instanceof HTMLInputElement;
  if (event.key === "Escape" && !(typing && event.target.value)) return closePanel();
  if (typing) return;
  const tab = /^[1-9]$/.test(event.key) && document.querySelectorAll(".tabs a")[event.key - 1];
  const action = tab ? () => { tab.focus(); tab.click(); } : shortcuts[event.key]?.[1];
  if (!action) return;
  event.preventDefault();
  action();
}

/** It is made once, as the browser keeps whether it is open. */
export function keysDialog(views) {
  const rows = [
    [`1 – ${views}`, "Go to a view"],
    ...Object.entries(shortcuts).map(([key, [text]]) => [key, text]),
    ["↑ ↓ ← →", "Move in the hierarchy, or along a chart"], ["Enter", "Explain the item, or unfold the group"], ["Esc", "Close the panel"],
  ];
  return h("dialog", { id: "keys", "aria-label": "Keys" },
    h("header", {}, h("h2", {}, "Keys"), h("button.tool", { "aria-label": "Close", onclick: () => element("keys").close() }, icon("close"))),
    facts(rows.map(([key, text]) => [h("kbd", {}, key), text])));
}
