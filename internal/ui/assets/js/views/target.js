// One target, with its labels before and after relabelling.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { number, relative, seconds } from "../format.js";
import { panel } from "../panel.js";
import { blank, explainLink, facts, notice, unanswered, whenLoaded } from "../parts.js";
import { stateOf } from "./targets.js";

const summaries = { up: "Up", down: "Down", unknown: "Not read yet", dropped: "Dropped" };

export function targetPanel(key) {
  const values = Object.fromEntries(new URLSearchParams(key));
  return panel(key, "Target", values.url ?? "(no address)", whenLoaded(ask("target", values, { keep: false }), ({ targets, failures }) =>
    targets.length ? targets.map(details) : [unanswered(failures), blank("The target is gone", "No collector that answered has it now.")]));
}

function details(target) {
  const { namespace, monitor } = target;
  const place = (kind, name) => name && explainLink({ kind, namespace, name });
  return [
    notice(stateOf(target), h("strong", {}, summaries[target.health]), target.error && `: ${target.error}`),
    facts([
      [monitor?.kind, monitor && explainLink(monitor)], ["Service", place("Service", target.service)], ["Pod", place("Pod", target.pod)],
      ["Job", target.job], ["Dropped by", target.rule && h("code", {}, target.rule)],
      ["Collector", `${target.collector}, shard ${target.shard} of agent ${target.agent}`],
      ["Last scrape", target.lastScrape && `${relative(target.lastScrape)}: ${number(target.samples)} samples in ${seconds(target.durationSeconds)}`],
      ["Interval", target.intervalSeconds && seconds(target.intervalSeconds)],
    ]),
    target.labels && labels("After relabelling", target.labels, (name, value) => change(target.discoveredLabels, name, value)),
    target.discoveredLabels
      ? labels("Before relabelling", target.discoveredLabels, (name) => target.ruleLabels?.includes(name) && { state: "warning", sign: "!", meaning: "read by the rule that drops it" })
      : h("p.quiet", {}, "The collector does not show this target's labels from before relabelling."),
  ];
}

function change(before, name, value) {
  if (!before || before[name] === value) return null;
  return Object.hasOwn(before, name) ? { state: "warning", sign: "~", meaning: "changed", was: before[name] } : { state: "ok", sign: "+", meaning: "added" };
}

function labels(title, values, noteOf) {
  const rows = Object.entries(values).map(([name, value]) => ({ name, value, note: noteOf(name, value) || {} }));
  const key = new Set(rows.filter(({ note }) => note.sign).map(({ note }) => `${note.sign} ${note.meaning}`));
  return h("section", {}, h("h3", {}, title, h("span.quiet.key", {}, [...key].join(", "))),
    h("table.labels", { "aria-label": title, "--names": rows.some(({ name }) => name.length > 24) ? "56%" : "32%" }, h("colgroup", {}, h("col"), h("col"), h("col")),
      h("tbody", {}, rows.map(({ name, value, note }) => h("tr", { "data-state": note.state },
        h("td", { "aria-label": note.meaning }, note.sign), h("th", { scope: "row" }, name.split(/(?<=[^_]_)(?=[^_])/).map((part) => [part, h("wbr")])), h("td", {}, note.was && h("del", {}, note.was), value))))));
}
