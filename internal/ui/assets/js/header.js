// The header: which cluster this is, the tools, and the views.

import { ask, isLoading, refresh, slowestLoad } from "./api.js";
import { h } from "./dom.js";
import { finder } from "./finder.js";
import { clock, number } from "./format.js";
import { icon } from "./icons.js";
import { showKeys } from "./keys.js";
import { redraw, viewAt } from "./state.js";
import { themeSwitch } from "./theme.js";

const shortestPause = 10_000;
let paused = false;

// A cluster that is slow to answer is asked less often, and one that nobody looks at not at all.
function poll() {
  if (!paused && !document.hidden) refresh();
  setTimeout(poll, Math.max(shortestPause, 10 * slowestLoad()));
}
setTimeout(poll, shortestPause);
document.addEventListener("visibilitychange", () => paused || document.hidden || refresh());

function togglePause() {
  paused = !paused;
  (paused ? redraw : refresh)();
}

const tool = (label, symbol, onclick, more) => h("button.tool", { "aria-label": label, title: label, onclick, ...more }, icon(symbol));

export function header(views, current, overview) {
  const session = ask("session").data;
  return h("header.masthead", {},
    h("div.bar", {},
      h("a.brand", { href: "/", title: session && `Gleaner ${session.version}` }, h("img", { src: "icon.svg", alt: "", width: 20, height: 20 }), "Gleaner"),
      h("p.scope.cut", {}, session && [h("strong", {}, session.context), session.context && " · ", session.namespace ? `namespace ${session.namespace}` : "all namespaces"]),
      finder(),
      h("p.updated", {}, overview.at && `${paused ? "Paused at" : "Read at"} ${clock(overview.at)}`),
      tool("Read the cluster again", "refresh", () => refresh({ fresh: true }), { "data-busy": isLoading() }),
      tool("Pause updates", paused ? "play" : "pause", togglePause, { "aria-pressed": paused }),
      themeSwitch(),
      tool("Keys", "help", showKeys)),
    h("nav.tabs", { "aria-label": "Views" }, views.map((view) => {
      const faults = overview.data && view.faults?.(overview.data);
      return h("a", { href: viewAt(view.id), "aria-current": view === current ? "page" : null },
        view.title, faults > 0 && h("span.badge", { "data-state": "broken" }, number(faults), h("span.unseen", {}, " broken")));
    })));
}
