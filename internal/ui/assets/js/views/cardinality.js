// What gleaner top counts. Picking a bar narrows the other charts to it.

import { ask } from "../api.js";
import { bars } from "../charts.js";
import { h } from "../dom.js";
import { count, number } from "../format.js";
import { blank, box, explainLink, narrowed, qualified, toolbar, unanswered, whenLoaded } from "../parts.js";
import { here, param } from "../state.js";
import { jobOf } from "./targets.js";

const measures = [["Series", (row) => row.series, number], ["Samples/s", (row) => row.samplesPerSecond, number]];

export const cardinality = {
  id: "cardinality", title: "Cardinality",
  draw() {
    const source = ask("top", { namespace: param("namespace"), job: param("job"), metric: param("metric") });
    const total = source.data?.total;
    return [
      toolbar("Cardinality", total && `${number(total.series)} series, ${number(total.samplesPerSecond)} samples a second, from ${count(total.targets ?? 0, "target")}`,
        narrowed("namespace"), narrowed("job"), narrowed("metric")),
      whenLoaded(source, (result) => [unanswered(result.failures), charts(result, source.outdated)]),
    ];
  },
};

function charts({ total, namespaces, monitors, metrics }, outdated) {
  if (!total?.series) return h("div.box", {}, blank("No series", "Series are counted from each target's last scrape."));
  const narrow = (name, value, text = value) => h("a", { href: here({ [name]: value }), title: `Count only ${value}` }, text);
  const monitor = (row) => narrow("job", jobOf(row), row.kind ? qualified(row) : row.name);
  const only = param("job") && monitors.length === 1 && monitors[0].kind && monitors[0];
  return h("div.grid", { "data-key": "charts", "aria-busy": outdated },
    h("div.stack", {},
      box("By namespace", "Pick a row to count only that", bars("Namespace", namespaces, (row) => (row.name ? narrow("namespace", row.name) : h("span.quiet", {}, "none")), measures)),
      box("By monitor", only && explainLink(only, "Explain it"), bars("Monitor", monitors, monitor, measures))),
    box("By metric name", "After metric relabelling", bars("Metric", metrics, (row) => narrow("metric", row.name), measures)));
}
