// What gleaner explain says of an object.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { mark } from "../icons.js";
import { panel } from "../panel.js";
import { explainLink, notice, qualified, whenLoaded } from "../parts.js";
import { idOf, objectOf } from "../state.js";
import { targetsOf } from "./targets.js";

const scraped = new Set(["ServiceMonitor", "PodMonitor", "Probe", "ScrapeConfig", "Integration", "PodLogs"]);

const stateOf = ({ state }) => (state === "pending" ? "warning" : state);

export function explainPanel(id) {
  const object = objectOf(id);
  return panel(id, object.kind, qualified(object), whenLoaded(ask("explain", object, { keep: false }), explanation));
}

function explanation(result) {
  const { object } = result;
  return [
    h("div", { role: "status" }, notice(stateOf(result), result.summary)),
    result.chains?.map((chain) => h("section", {},
      chain.title && h("h3", {}, chain.title),
      h("ol.chain", {}, chain.links?.map((one) => link(one, object))))),
    result.notes?.length > 0 && h("section", {}, h("h3", {}, "Notes"), result.notes.map((note) => h("p.quiet", {}, note))),
    scraped.has(object.kind) && h("div.actions", {}, h("a.button", { href: targetsOf(object) }, "Show its targets")),
    h("section", {}, h("h3", {}, "In a terminal"),
      h("code.command", {}, `gleaner explain -n ${object.namespace} `, h("span", {}, `${object.kind.toLowerCase()}/${object.name}`))),
  ];
}

function link(one, subject) {
  const other = one.object && idOf(one.object) !== idOf(subject) && one.object;
  const explainable = other && ask("session").data?.kinds.includes(other.kind);
  return h("li", { "data-state": stateOf(one) }, mark(stateOf(one)),
    h("div.step", {}, h("strong", {}, one.step[0].toUpperCase() + one.step.slice(1)),
      explainable && h("span.cut", {}, explainLink(other, `${other.namespace}/${other.name}`))),
    h("p", {}, one.message),
    one.details?.length > 0 && h("ul", {}, one.details.map((detail) => h("li", {}, detail))),
    one.fix && h("div.fix", {}, h("strong", {}, "Fix: "), one.fix));
}
