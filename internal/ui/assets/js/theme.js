// The theme follows the system until the user picks one.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { redraw } from "./state.js";

const themes = ["system", "light", "dark"];
const root = document.documentElement;

// A cookie, unlike storage, outlasts a change of port.
root.dataset.theme = document.cookie.match(/(?:^|; )gleaner-theme=(light|dark)/)?.[1] ?? "system";

const nextTheme = () => themes[(themes.indexOf(root.dataset.theme) + 1) % themes.length];

export function switchTheme() {
  root.dataset.theme = nextTheme();
  document.cookie = `gleaner-theme=${root.dataset.theme}; max-age=31536000; samesite=strict`;
  redraw();
}

export function themeSwitch() {
  const label = `Theme: ${root.dataset.theme}. Switch to ${nextTheme()}`;
  return h("button.tool", { id: "theme", "aria-label": label, title: label, onclick: switchTheme }, icon(root.dataset.theme));
}
