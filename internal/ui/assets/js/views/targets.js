// What gleaner targets lists. The collectors search, and the server cuts the page.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { number, relative, seconds } from "../format.js";
import { mark } from "../icons.js";
import { blank, choices, explainLink, filter, narrowed, pager, pageWithin, table, toolbar, unanswered, whenLoaded } from "../parts.js";
import { active, scrapersOf, targetsBelow } from "../report.js";
import { here, param, query, viewAt } from "../state.js";

export const stateOf = ({ health }) => ({ up: "ok", down: "broken" })[health] ?? "unknown";

/** The name that a monitor's jobs start with. */
export const jobOf = ({ kind, namespace, name }) => (kind ? `${kind[0].toLowerCase()}${kind.slice(1)}/${namespace}/${name}` : name);

export const targetsOf = (monitor) => viewAt("targets", { job: jobOf(monitor), logs: monitor.kind === "PodLogs" && "1" });

// It is also the query that finds the target again.
const keyOf = ({ agent, instance, job, url, pod, health }) =>
  query({ agent, instance, job, url, pod, health: health === "dropped" && health, logs: param("logs") }).slice(1);

export const targets = {
  id: "targets", title: "Targets",
  faults: (report) => targetsBelow(scrapersOf(report)).down,
  draw() {
    const source = ask("targets", { text: param("q"), health: param("health"), job: param("job"), logs: param("logs"), page: pageWithin() });
    const counts = Object.entries(source.data?.matched ?? {}).map(([health, total]) => `${number(total)} ${health}`);
    return [
      toolbar("Targets", h("span", { role: "status" }, counts.join(", ")), narrowed("job"),
        choices("Signal", "logs", [["", "Metrics"], ["1", "Logs"]]),
        choices("Health", "health", [["", "Active"], ["down", "Down"], ["up", "Up"], ["unknown", "Unknown"], ["dropped", "Dropped"]]),
        filter("Address, pod, error or label=value")),
      whenLoaded(source, (result) => list(result, source.outdated)),
    ];
  },
};

function list(result, outdated) {
  return [
    unanswered(result.failures),
    h("div.box", { "data-key": "targets", "aria-busy": outdated }, result.targets.length ? table("Targets", columns(), result.targets, keyOf) : nothing(result)),
    pager(active(result.matched) + (result.matched.dropped ?? 0)),
    result.unlisted > 0 && h("p.quiet", {}, `${number(result.unlisted)} more were dropped by discoveries that keep no list of them.`),
  ];
}

function columns() {
  const scrapes = !param("logs") && param("health") !== "dropped";
  const roomy = !param("target") && !param("explain");
  return [
    ["Health", "slim", (target) => mark(stateOf(target))],
    ["Target", "wrap", (target) => [
      h("a", { href: here({ target: keyOf(target), explain: "" }), "aria-current": keyOf(target) === param("target") ? "true" : null }, target.url || "(no address)"),
      target.error && h("p.stated", { "data-state": stateOf(target) }, target.error),
    ]],
    ["Monitor", "word", (target) => (target.monitor ? explainLink(target.monitor) : target.job)],
    roomy && param("health") !== "dropped" && ["Labels", "wrap", chips],
    roomy && param("health") === "dropped" && ["Pod", "word", ({ namespace, pod }) => pod && explainLink({ kind: "Pod", namespace, name: pod })],
    scrapes && ["Scraped", "numeric", (target) => relative(target.lastScrape)],
    scrapes && roomy && ["Took", "numeric", (target) => target.lastScrape && seconds(target.durationSeconds)],
    scrapes && ["Samples", "numeric", (target) => target.lastScrape && number(target.samples)],
  ].filter(Boolean);
}

// The labels that the search names come first, then those that tell targets apart.
function chips({ labels = {} }) {
  const words = param("q").toLowerCase().split(/\s+/).filter(Boolean);
  const pairs = Object.entries(labels);
  const searched = pairs.filter((pair) => words.some((word) => pair.join("=").toLowerCase().includes(word)));
  const shown = [...new Set([...searched, ...pairs.filter(([name]) => ["job", "pod", "node"].includes(name))])].slice(0, 2);
  return h("div.chips", {}, shown.map(([name, value]) => h("code.cut", { title: `${name}=${value}` }, h("span.quiet", {}, `${name}=`), value)),
    pairs.length > shown.length && h("span.quiet", {}, `+${pairs.length - shown.length}`));
}

function nothing({ collectors, failures }) {
  if (collectors === 0 && failures?.length) return blank("No collector answered", "The reasons are above.", failures[0].reason === "Forbidden" ? "lock" : "warning");
  if (collectors === 0) return blank("No collector runs", "The hierarchy shows what each agent lacks.");
  return blank("No target matches", "If one is missing, look among the dropped, or explain its Service or Pod with the field in the header.", "search");
}
