// Each node's log shipper, and the pods that log most.

import { ask } from "../api.js";
import { bars } from "../charts.js";
import { h } from "../dom.js";
import { bytes, count, number, sum } from "../format.js";
import { blank, box, explainLink, filter, incomplete, matcher, pageOf, pager, stateColumn, table, toolbar, unanswered, whenLoaded } from "../parts.js";
import { isBroken, shippersOf, worstFirst } from "../report.js";
import { idOf } from "../state.js";
import { backlogColumn, ifAnswered, podColumns, podTrouble } from "./delivery.js";

export const shippers = {
  id: "shippers", title: "Log shippers",
  faults: (report) => shippersOf(report).filter(isBroken).length,
  draw(overview) {
    const notAsked = sum(overview.data?.agents ?? [], (agent) => agent.shippersNotAsked);
    const lead = notAsked ? `${count(notAsked, "ready shipper")} not asked, to save time. gleaner status --all-nodes asks all.` : "One on each node, for each agent with logs.";
    return [toolbar("Log shippers", lead, filter("Node, pod or error")), whenLoaded(overview, (report) => [incomplete(report.gaps), content(shippersOf(report))])];
  },
};

function content(all) {
  if (all.length === 0) return h("div.box", {}, blank("No log shipper to show", "An agent runs them once it selects a LogsInstance."));
  const matches = matcher();
  const pods = worstFirst(all.filter((pod) => matches(`${pod.node} ${pod.namespace}/${pod.name} ${pod.message ?? ""}`)));
  const reading = (name, format) => ifAnswered((pod) => format(pod.reading?.[name]));
  return [
    h("div.box", { "data-key": "shippers" }, pods.length === 0 ? blank("No shipper matches", "", "search") : table("Log shippers", [
      stateColumn,
      ["Node", "word", (pod) => pod.node],
      ["Pod", "wrap", (pod) => [pod.name, podTrouble(pod)]],
      ...podColumns,
      ["Files", "numeric", reading("files", number)],
      ["Lines read", "numeric", reading("lines", number)],
      ["Read", "numeric", reading("bytes", bytes)],
      ["Unread", "numeric", reading("unreadBytes", bytes)],
      backlogColumn,
    ], pageOf(pods), idOf)),
    pager(pods.length),
    box("Log bytes by pod", "Before any pipeline. Rates are of the last minute or two.", whenLoaded(ask("top", { logs: "1" }, { key: "logs" }), volumes)),
  ];
}

function volumes({ pods, failures }) {
  const name = (row) => (row.namespace ? explainLink({ kind: "Pod", ...row }) : row.name);
  return [
    failures?.length > 0 && h("div.inset", {}, unanswered(failures)),
    pods.length === 0 ? blank("No lines have been read", "") : bars("Pod", pods, name, [
      ["Bytes/s", (row) => row.bytesPerSecond, bytes], ["Lines/s", (row) => row.linesPerSecond, number], ["In all", (row) => row.bytes, bytes],
    ]),
  ];
}
