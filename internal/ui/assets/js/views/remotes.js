// Each RemoteCluster, with the path to its services as the operator last found it.

import { h } from "../dom.js";
import { relative } from "../format.js";
import { mark } from "../icons.js";
import { blank, filter, incomplete, matcher, pageOf, pager, qualified, stateColumn, table, toolbar, trouble, whenLoaded } from "../parts.js";
import { isBroken, worstFirst } from "../report.js";
import { idOf } from "../state.js";

const links = { Gateway: "Gateway", APIServer: "API server", Access: "Access", Service: "Service" };

export const remotes = {
  id: "remotes", title: "Remote clusters",
  faults: (report) => (report.remoteClusters ?? []).filter(isBroken).length,
  draw: (overview) => [
    toolbar("Remote clusters", "Other clusters' services, as reached through the gateway.", filter("Name, server or error")),
    whenLoaded(overview, (report) => [incomplete(report.gaps), content(report.remoteClusters ?? [])]),
  ],
};

function content(all) {
  if (all.length === 0) return h("div.box", {}, blank("No RemoteCluster to show", "One makes another cluster's Prometheus and Alertmanager reachable from here."));
  const matches = matcher();
  const clusters = worstFirst(all.filter((one) => matches(`${one.namespace}/${one.name} ${one.server ?? ""} ${one.message ?? ""}`)));
  return clusters.length ? [pageOf(clusters).map(card), pager(clusters.length)] : h("div.box", {}, blank("No cluster matches", "", "search"));
}

function card(cluster) {
  const services = (cluster.services ?? []).map((service) => ({ ...service, state: service.healthy ? "ok" : "broken" }));
  const stateOf = ({ status }) => ({ True: "ok", False: "broken" })[status] ?? "unknown";
  return h("section.box", { "aria-label": `${cluster.namespace}/${cluster.name}`, "data-key": idOf(cluster) },
    h("header", {}, mark(cluster.state), h("h2", {}, qualified(cluster)), h("p.quiet.cut.fill", {}, cluster.server),
      h("ul.marks", { "aria-label": "Conditions" }, cluster.conditions?.map((one) => h("li", { title: one.message }, mark(stateOf(one)), one.type)))),
    cluster.message && h("div.inset", {}, trouble(cluster)),
    services.length > 0 && table("Services", [
      stateColumn,
      ["Service", "word", (service) => service.name],
      ["At the gateway", "wrap", (service) => [service.url, !cluster.message?.includes(service.message) && trouble(service)]],
      ["Path", "word", path],
      ["Version", "word", (service) => service.version],
      ["Latency", "numeric", (service) => service.latency],
      ["Recorded", "numeric", (service) => relative(service.observedAt)],
    ], services, (service) => service.name));
}

// The links before the one that failed held, and those after it were not tried.
function path({ healthy, failedLink }) {
  const failed = healthy ? Infinity : Object.keys(links).indexOf(failedLink);
  return h("ol.marks.path", {}, Object.values(links).map((name, i) => h("li", {}, mark(i < failed ? "ok" : i === failed ? "broken" : "unknown"), name)));
}
