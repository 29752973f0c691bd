// What waits for the stores, and the pods that scrape.

import { timeline } from "../charts.js";
import { h } from "../dom.js";
import { bytes, count, number, seconds, sum } from "../format.js";
import { blank, box, explainLink, incomplete, pageOf, pager, stateColumn, table, toolbar, trouble, whenLoaded } from "../parts.js";
import { active, collectorsOf, destinationsOf, hostOf, isBroken, worstFirst } from "../report.js";
import { idOf } from "../state.js";

export const delivery = {
  id: "delivery", title: "Backlog",
  faults: (report) => [...destinationsOf(report), ...collectorsOf(report)].filter(isBroken).length,
  draw: (overview) => [
    toolbar("Backlog", "What waits on the collectors' disks until a store takes it."),
    whenLoaded(overview, (report) => [incomplete(report.gaps), chart(report.backlog), destinations(report), collectors(report)]),
  ],
};

function chart({ times, series, omitted }) {
  if (series.length === 0) return h("div.box", {}, blank("No queue to show", "A queue appears once a collector answers for a remote write or a logs client."));
  const lines = series.map((one) => ({ name: `${one.instance} → ${hostOf(one.url)}`, values: one.values }));
  return box("Bytes waiting", `Read while this page is open, for up to an hour.${omitted ? ` Not drawn: ${count(omitted, "smaller queue")}.` : ""}`,
    timeline("Bytes waiting, over time", times, lines, bytes));
}

function destinations(report) {
  const rows = worstFirst(destinationsOf(report));
  return rows.length > 0 && box("Destinations", "", table("Destinations", [
    stateColumn,
    ["Store", "wrap", (row) => [row.url, trouble(row), row.lastRefusal && !row.message?.includes(row.lastRefusal) && h("p.quiet", {}, `Last refusal: ${row.lastRefusal}`)]],
    ["Instance", "word", (row) => explainLink(row.owner)],
    ["Agent", "word", (row) => explainLink(row.agent)],
    ["Waiting", "numeric", (row) => count(row.pending, row.owner.kind === "LogsInstance" ? "line" : "sample")],
    ["On disk", "numeric", (row) => bytes(row.pendingBytes)],
    ["Oldest", "numeric", (row) => (row.pending ? seconds(row.waitingSeconds) : "–")],
  ], rows, (row) => `${idOf(row.agent)} ${idOf(row.owner)} ${row.url}`));
}

/** The columns that all collector pods have. */
export const podColumns = [
  ["Agent", "word", (pod) => explainLink({ kind: "GrafanaAgent", namespace: pod.namespace, name: pod.agent })],
  ["Restarts", "numeric", (pod) => number(pod.restarts)],
];

export const podTrouble = (pod) => [trouble(pod), pod.problems?.filter((problem) => !pod.message?.includes(problem)).slice(0, 5).map((problem) => h("p.quiet", {}, problem))];

export const ifAnswered = (show) => (pod) => (pod.asked && !pod.failure ? show(pod) : "–");

export const backlogColumn = ["Backlog", "numeric", ifAnswered((pod) => bytes(sum(pod.destinations ?? [], (one) => one.pendingBytes)))];

function collectors(report) {
  const pods = worstFirst(collectorsOf(report));
  return pods.length > 0 && [box("Collectors", "Those of metrics and Integrations", table("Collectors", [
    stateColumn,
    ["Pod", "wrap", (pod) => [pod.name, podTrouble(pod)]],
    ["Node", "word", (pod) => pod.node],
    ...podColumns,
    ["Shard", "numeric", (pod) => (pod.role === "metrics" ? pod.shard : "–")],
    ["Targets up", "numeric", ifAnswered((pod) => `${number(pod.targets?.up)}/${number(active(pod.targets))}`)],
    backlogColumn,
  ], pageOf(pods), idOf)), pager(pods.length)];
}
