// Line drawings on a grid of 16. Each state has a shape of its own, so that none depends on colour.

import { h } from "./dom.js";

const ring = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z";
const paths = {
  ok: `${ring}M5.3 8.2l1.9 1.9 3.5-4`,
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  broken: `${ring}M5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4`,
  unknown: `${ring}M5.5 8h5`,
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  close: "M4 4l8 8M12 4l-8 8",
  gap: "M7.5 3l-3.5 10M12 3l-3.5 10",
  chevron: "M6 4l4 4-4 4",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3L14 14",
  refresh: "M13.2 9.5a5.4 5.4 0 1 1-.7-4.5M13 2v3.3H9.7",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  play: "M5 3l8 5-8 5z",
  help: `${ring}M6.2 6.3a1.8 1.8 0 1 1 2.6 1.6c-.5.3-.8.6-.8 1.2M8 11.3v.1`,
  system: "M2 3h12v8H2zM5.5 13.5h5M8 11v2.5",
  light: "M8 5.3a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4zM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  dark: "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z",
};

const stateNames = { ok: "Healthy", warning: "Warning", broken: "Broken", unknown: "Unknown" };

export const icon = (name, attributes = { "aria-hidden": true }) =>
  h("svg.icon", { viewBox: "0 0 16 16", ...attributes }, h("path", { d: paths[name] }));

/** The mark of a state: ok, warning, broken or unknown. */
export const mark = (state) => icon(state, { role: "img", "aria-label": stateNames[state], "data-state": state });
