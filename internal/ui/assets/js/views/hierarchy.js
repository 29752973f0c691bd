// The picture of agents, their instances and those instances' monitors.

import { h } from "../dom.js";
import { bytes, count, number, sum } from "../format.js";
import { blank, choices, filter, incomplete, matcher, toolbar, whenLoaded } from "../parts.js";
import { active, collectorsOf, destinationsOf, instancesOf, isBroken, monitorsOf, needsAttention, scrapersOf, shippersOf, targetsBelow } from "../report.js";
import { idOf, param, viewAt } from "../state.js";
import { tree } from "../tree.js";
import { nodesOf, withParts } from "./nodes.js";

const faults = (report) =>
  [[...report.agents ?? [], ...instancesOf(report)].map(withParts), monitorsOf(report), report.unselected ?? []].flat().filter(isBroken).length;

export const hierarchy = {
  id: "", title: "Hierarchy", faults,
  draw: (overview) => [
    toolbar("Hierarchy", "Pick an item to see why it does or does not deliver.",
      choices("Show", "only", [["", "Everything"], ["problems", "Problems"]]), filter("Filter by name, namespace or kind")),
    whenLoaded(overview, (report) => [incomplete(report.gaps), report.agents?.length > 0 && figures(report), picture(report)]),
  ],
};

function figures(report) {
  const figure = (label, address, value, broken, word) => h("a", { href: address }, h("span.quiet", {}, label),
    h("span", {}, h("strong", {}, value), " ", broken > 0 && h("span.stated", { "data-state": "broken" }, `${number(broken)} ${word}`)));
  const monitors = monitorsOf(report);
  const distinct = (objects) => new Set(objects.map(idOf)).size;
  const targets = targetsBelow(scrapersOf(report));
  const [collectors, shippers, destinations] = [collectorsOf(report), shippersOf(report), destinationsOf(report)];
  const broken = (items) => items.filter(isBroken).length;
  return h("nav.box.figures", { "aria-label": "Totals" },
    figure("Monitors", viewAt("", { only: broken(monitors) && "problems" }), number(distinct(monitors)), distinct(monitors.filter(isBroken)), "broken"),
    figure("Scrape targets", viewAt("targets", { health: targets.down && "down" }), number(active(targets)), targets.down, "down"),
    figure("Collectors", viewAt("delivery"), number(collectors.length), broken(collectors), "broken"),
    figure("Log shippers", viewAt("shippers"), number(shippers.length), broken(shippers), "broken"),
    figure("Backlog", viewAt("delivery"), bytes(sum(destinations, (one) => one.pendingBytes)), broken(destinations), "failing"));
}

function picture(report) {
  const nodes = nodesOf(report, { matches: matcher(), wanted: param("only") ? needsAttention : () => true, searching: Boolean(param("q").trim()) });
  return h("div.box", { "data-key": "picture" }, nodes.length === 0 ? nothing(report) : h("div.picture", {},
    h("div.columns", { "aria-hidden": true }, ["Agents", "Instances", "Monitors", "Targets up"].map((name) => h("span", {}, name))),
    tree("Agents, instances and monitors", nodes)));
}

function nothing(report) {
  const agents = report.agents?.length ?? 0;
  if (agents === 0 && !report.unselected?.length) {
    return report.gaps?.length
      ? blank("No agent that you may see", "Ask for the permissions above, or start gleaner ui with -n and a namespace of yours.", "lock")
      : blank("No GrafanaAgent yet", "An agent selects instances, and those select monitors. Create one, and it appears here.");
  }
  if (param("q")) return blank("Nothing matches", "To explain a Service, a Pod or a MetricsTrait, use the field in the header.", "search");
  return blank("No problems", `Nothing below the ${count(agents, "agent")} is known to be broken.`, "ok");
}
