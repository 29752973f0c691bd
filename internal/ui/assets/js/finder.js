// The header's field, which finds any object to explain: an ARIA combobox.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { number } from "./format.js";
import { icon } from "./icons.js";
import { explainAddress, qualified } from "./parts.js";
import { go, redraw } from "./state.js";

let text = "";
let active = 0;
// Enter may come before the matches for what was typed.
let entered = false;

function type(value) {
  [text, active, entered] = [value, 0, false];
  redraw();
}

function choose(object) {
  [text, entered] = ["", false];
  go(explainAddress(object));
}

export function finder() {
  const source = text.trim() ? ask("objects", { q: text }) : null;
  const objects = source?.data?.objects ?? [];
  if (entered && !source?.outdated) {
    entered = false;
    if (objects[active]) queueMicrotask(() => choose(objects[active]));
  }
  const onkeydown = (event) => {
    if (!source || !["ArrowDown", "ArrowUp", "Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") return type("");
    if (event.key === "Enter") entered = true;
    else active = (active + (event.key === "ArrowUp" ? objects.length - 1 : 1)) % objects.length || 0;
    redraw();
  };
  return h("div.finder", { role: "search" },
    h("label.search", {}, icon("search"), h("input", {
      id: "finder", role: "combobox", value: text, placeholder: "Explain a monitor, Service, Pod…", "aria-label": "Explain an object",
      "aria-autocomplete": "list", "aria-expanded": Boolean(source), "aria-controls": source && "found",
      "aria-activedescendant": objects[active] && `found-${active}`, spellcheck: "false", autocomplete: "off",
      oninput: (event) => type(event.target.value), onblur: () => text && type(""), onkeydown,
    }), h("kbd", { "aria-hidden": true }, "e")),
    source && h("div.finder-list", { onmousedown: (event) => event.preventDefault() },
      h("ul", { id: "found", role: "listbox", "aria-label": "Objects" }, objects.map((object, i) =>
        h("li", { id: `found-${i}`, role: "option", "aria-selected": i === active, onclick: () => choose(object) },
          h("span.cut", {}, qualified(object)), h("span.quiet", {}, object.kind)))),
      footnote(source) && h("p.quiet", { role: "status" }, footnote(source))));
}

function footnote({ data, error }) {
  if (!data) return error?.message ?? "Looking…";
  if (data.total > data.objects.length) return `${number(data.total - data.objects.length)} more. Add a namespace or a kind.`;
  if (data.total > 0) return "";
  return data.partial ? "Nothing that you may list matches." : "Nothing matches.";
}
