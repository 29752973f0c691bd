// What several views are made of.

import { refresh } from "./api.js";
import { h } from "./dom.js";
import { number } from "./format.js";
import { icon, mark } from "./icons.js";
import { go, here, idOf, param } from "./state.js";

const failures = {
  Token: ["lock", "This tab lacks the token"],
  Forbidden: ["lock", "You lack a permission"],
  BadRequest: ["warning", "This cannot be asked"],
  NotFound: ["unknown", "It is not there"],
  Stopped: ["broken", "gleaner ui does not answer"],
};
const describe = (error) => failures[error.reason] ?? ["broken", "The cluster could not be read"];

export const blank = (title, text, symbol = "unknown") => h("div.blank", {}, icon(symbol), h("strong", {}, title), h("p", {}, text));

export const notice = (state, ...content) => h("div.notice", { "data-state": state }, icon(state), h("div", {}, content));

/** Shows a source's data, or that it is loading or has failed. */
export function whenLoaded(source, show) {
  const { data, error } = source;
  if (data) {
    return [error && h("div", { role: "alert" }, notice("broken", h("strong", {}, `${describe(error)[1]}. `), `This is what was last read. ${error.message}`)), show(data)];
  }
  if (!error) return h("div.blank", { role: "status", "data-key": "loading" }, h("p", {}, "Reading the cluster…"));
  const [symbol, title] = describe(error);
  return h("div.blank", { role: "alert", "data-key": "failed", "data-state": symbol },
    icon(symbol), h("strong", {}, title), h("p", {}, error.message),
    h("button.button", { onclick: () => refresh({ fresh: true }) }, "Try again"));
}

/** Says what is missing from a view, and why. */
export function incomplete(reasons) {
  if (!reasons?.length) return null;
  const shown = reasons.slice(0, 4).map((reason) => h("li", {}, reason));
  return h("div", { "data-key": "incomplete" }, notice("warning", h("strong", {}, "This view is incomplete"),
    h("ul", {}, shown, reasons.length > shown.length && h("li", {}, `and ${number(reasons.length - shown.length)} more`))));
}

/** The same, for the collectors that gave no answer. */
export const unanswered = (failures) => incomplete(failures?.map(({ namespace, pod, message }) => (pod ? `Collector ${namespace}/${pod} ${message}` : message)));

export const toolbar = (title, lead, ...controls) =>
  h("div.toolbar", { "data-key": "toolbar" }, h("h1", {}, title), h("p.lead", {}, lead), controls);

export const box = (title, lead, ...content) =>
  h("section.box", { "aria-label": title }, h("header", {}, h("h2", {}, title), h("p.quiet", {}, lead)), content);

/** The view's own search field, which is q in the address. */
export function filter(label) {
  const oninput = (event) => go(here({ q: event.target.value, page: "" }), { replace: true });
  return h("label.search", { "data-key": "filter" }, icon("search"),
    h("input", { id: "filter", type: "search", value: param("q"), placeholder: label, "aria-label": label, spellcheck: "false", autocomplete: "off", oninput }),
    h("kbd", { "aria-hidden": true }, "/"));
}

/** Links that set one parameter, from [value, text] pairs. */
export function choices(label, name, options) {
  return h("div.choices", { role: "group", "aria-label": label, "data-key": name }, options.map(([value, text]) =>
    h("a", { href: here({ [name]: value, page: "" }), "aria-current": value === param(name) ? "true" : null }, text)));
}

/** Shows a filter that a link has set, and takes it away. */
export const narrowed = (name, text = param(name)) =>
  param(name) && h("a.button", { href: here({ [name]: "", page: "" }), "aria-label": `Remove the filter ${name} ${text}`, "data-key": name },
    h("span.quiet", {}, name), h("span.cut", {}, text), icon("close"));

export const explainAddress = (object) => here({ explain: idOf(object), target: "" });

export const explainLink = (object, text = qualified(object)) =>
  h("a", { href: explainAddress(object), title: `Explain ${object.kind} ${object.namespace}/${object.name}` }, text);

export const qualified = ({ namespace, name }) => [h("span.quiet", {}, `${namespace}/`), name];

/** Columns are [heading, class, the cell's content for a row]. */
export function table(label, columns, rows, keyOf) {
  const heading = ([text, kind]) =>
    h(kind === "numeric" ? "th.numeric" : "th", { scope: "col" }, kind === "slim" ? h("span.unseen", {}, text) : text);
  return h("div.scroller", {}, h("table", { "aria-label": label },
    h("thead", {}, h("tr", {}, columns.map(heading))),
    h("tbody", {}, rows.map((row) =>
      h("tr", { "data-key": keyOf(row) }, columns.map(([, kind, cell]) => h(`td.${kind}`, {}, cell(row))))))));
}

export const pageSize = 50;

/** The page that the address asks for, from 1, within the total if that is known. */
export const pageWithin = (total = Infinity) => Math.max(1, Math.min(Number.parseInt(param("page"), 10) || 1, Math.ceil(total / pageSize)));

export const pageOf = (rows) => rows.slice((pageWithin(rows.length) - 1) * pageSize, pageWithin(rows.length) * pageSize);

export function pager(total) {
  const page = pageWithin(total);
  const turn = (text, to, possible) =>
    h("button.button", { "aria-disabled": !possible, onclick: () => possible && go(here({ page: to > 1 ? to : "" })) }, text);
  return total > pageSize && h("nav.pager", { "aria-label": "Pages", "data-key": "pager" },
    h("p", { role: "status" }, `${number((page - 1) * pageSize + 1)}–${number(Math.min(page * pageSize, total))} of ${number(total)}`),
    turn("Previous", page - 1, page > 1), turn("Next", page + 1, page * pageSize < total));
}

/** Pairs of a name and a value. Those without a value are left out. */
export const facts = (pairs) =>
  h("dl.facts", {}, pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));

/** Whether the text holds every word of the view's search. */
export function matcher() {
  const words = param("q").toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

/** A column for a row's state, and one for what is wrong with it. */
export const stateColumn = ["State", "slim", (row) => mark(row.state)];

export const trouble = ({ state, message }) => message && h("p.stated", { "data-state": state }, message);
