// Turns the report into the picture's nodes. Problems come first, and long lists fold, so that any size stays legible.

import { h } from "../dom.js";
import { count, number } from "../format.js";
import { qualified } from "../parts.js";
import { active, hostOf, needsAttention, targetsBelow, worstFirst, worstOf } from "../report.js";
import { idOf, viewAt } from "../state.js";

const mostUnfolded = 10;
const mostProblems = 5;
const mostInGroup = 100;

const textOf = (object) => `${object.kind} ${object.namespace}/${object.name} ${object.message ?? ""}`;

/** An agent or instance, as troubled as the worst of its own pods or stores, which have no nodes. */
export function withParts(object) {
  const [worst] = worstFirst([object, object.collectors, object.shippers, object.destinations].flat().filter(Boolean));
  if (worst === object || !needsAttention(worst)) return object;
  return { ...object, state: worst.state, message: `${worst.url ? hostOf(worst.url) : worst.name}: ${worst.message}` };
}

/** Keeps the objects that are wanted and match, with all above them. What is below a match need not match. */
export function nodesOf(report, { matches, wanted, searching }) {
  const keep = (object, above) => wanted(object) && matches(`${above} ${textOf(object)}`);
  const agents = worstFirst(report.agents ?? [], (agent) => agent.worst).map(withParts).flatMap((agent) => {
    const instances = (agent.instances ?? []).map(withParts).flatMap((instance) => {
      const monitors = (instance.monitors ?? []).filter((monitor) => keep(monitor, `${textOf(agent)} ${textOf(instance)}`));
      return monitors.length || keep(instance, textOf(agent)) ? [instanceNode(instance, idOf(agent), monitors, searching)] : [];
    });
    return instances.length || keep(agent, "") ? [agentNode(agent, instances)] : [];
  });
  const unselected = (report.unselected ?? []).filter((object) => keep(object, ""));
  return unselected.length ? [...agents, unselectedNode(unselected, searching)] : agents;
}

function objectNode(object, parentKey) {
  return {
    key: `${parentKey}>${idOf(object)}`, state: object.state, object, cut: needsAttention(object),
    name: qualified(object), why: object.message,
  };
}

function agentNode(agent, children) {
  const ready = (pods, name) => pods?.length > 0 && { text: `${pods.filter((pod) => pod.ready).length}/${count(pods.length, name)} ready`, state: worstOf(pods) };
  return {
    ...objectNode(agent, ""), cut: false, beside: true, children,
    lines: [{ text: agent.shards > 1 ? `${agent.kind}, ${agent.shards} shards` : agent.kind }, ready(agent.collectors, "collector"), ready(agent.shippers, "log shipper")],
  };
}

function instanceNode(instance, agentKey, monitors, searching) {
  const node = objectNode(instance, agentKey);
  const destinations = (instance.destinations ?? []).map(({ url, state }) => ({ text: `→ ${hostOf(url)}`, state }));
  const up = instance.kind === "Integration" && active(instance.targets) ? `, ${number(instance.targets.up)}/${number(active(instance.targets))} up` : "";
  const children = listed(monitors, node.key, searching, (monitor) => monitorNode(monitor, node.key));
  return { ...node, beside: true, lines: [{ text: instance.kind + up }, ...destinations], children };
}

function monitorNode(monitor, parentKey) {
  const node = { ...objectNode(monitor, parentKey), kind: monitor.kind, aside: meter(monitor.targets) };
  // A job of additionalScrapeConfigs is no object, so it leads to its targets.
  return monitor.kind === "Job" ? { ...node, object: null, name: monitor.name, address: viewAt("targets", { job: monitor.name }) } : node;
}

function unselectedNode(objects, searching) {
  const key = "unselected";
  return {
    key, state: worstOf(objects), name: "Selected by nothing", lines: [{ text: count(objects.length, "object") }], beside: true,
    children: listed(objects, key, searching, (object) => ({ ...monitorNode(object, key), cut: true })),
  };
}

function listed(objects, parentKey, searching, nodeOf) {
  const sorted = worstFirst(objects);
  if (sorted.length <= mostUnfolded) return sorted.map(nodeOf);
  const shown = searching ? sorted.slice(0, mostUnfolded) : sorted.filter(needsAttention).slice(0, mostProblems);
  const rest = Map.groupBy(sorted.slice(shown.length), (object) => object.state);
  const words = { broken: "broken", warning: "with a warning", unknown: "of unknown state", ok: "healthy" };
  return [...shown.map(nodeOf), ...[...rest].map(([state, members]) => {
    const more = shown.some((object) => object.state === state) ? "more " : "";
    return group(`${parentKey}>${state}`, `${number(members.length)} ${more}${words[state]}`, members, nodeOf);
  })];
}

function group(key, name, members, nodeOf, note) {
  const byNamespace = Map.groupBy(members, (object) => object.namespace);
  const namespaces = [...byNamespace].sort(([a], [b]) => a.localeCompare(b));
  const children = () => {
    if (members.length <= 2 * mostUnfolded || namespaces.length === 1 && members.length <= mostInGroup) return members.map(nodeOf);
    if (namespaces.length > 1 && namespaces.length <= mostInGroup) {
      return namespaces.map(([namespace, some]) => (some.length === 1 ? nodeOf(some[0]) : group(`${key}>${namespace}`, namespace, some, nodeOf, count(some.length, "monitor"))));
    }
    const part = namespaces.length > 1 ? "namespace" : "name";
    const parts = part === "name" ? members.map((member) => [member]) : namespaces.map(([, some]) => some);
    return Array.from({ length: Math.ceil(parts.length / mostInGroup) }, (_, i) => {
      const some = parts.slice(i * mostInGroup, (i + 1) * mostInGroup).flat();
      return group(`${key}>${i}`, `${some[0][part]} … ${some.at(-1)[part]}`, some, nodeOf, count(some.length, "monitor"));
    });
  };
  return {
    key, name, group: true, children, state: worstOf(members), cut: members.some(needsAttention), aside: meter(targetsBelow(members)),
    kind: note ?? `in ${namespaces.length === 1 ? namespaces[0][0] : count(namespaces.length, "namespace")}`,
  };
}

function meter(targets = {}) {
  const shares = [["ok", targets.up], ["broken", targets.down], ["unknown", targets.unknown]].filter(([, share]) => share);
  return shares.length > 0 && [
    h("span.aside", {}, `${number(targets.up)}/${number(active(targets))}`, h("span.unseen", {}, " targets up")),
    h("span.meter", {}, shares.map(([state, share]) => h("span", { "data-state": state, "--share": share }))),
  ];
}
