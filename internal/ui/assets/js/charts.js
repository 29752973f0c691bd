// Ranked bars, and lines over time. Both can be read without seeing them.

import { h } from "./dom.js";
import { clock } from "./format.js";
import { redraw } from "./state.js";

/** A table whose first measure is also drawn. Measures are [heading, value of a row, format]. */
export function bars(heading, rows, nameOf, measures) {
  const [, drawn] = measures[0];
  const most = Math.max(...rows.map(drawn)) || 1;
  return h("table.bars", { "aria-label": `${measures[0][0]} by ${heading.toLowerCase()}` },
    h("thead", {}, h("tr", {}, h("th", { scope: "col" }, heading), h("td", { "aria-hidden": true }),
      measures.map(([name]) => h("th.numeric", { scope: "col" }, name)))),
    h("tbody", {}, rows.map((row) => h("tr", {},
      h("td.cut", {}, nameOf(row)),
      h("td", { "aria-hidden": true }, h("span.length", { "--share": drawn(row) / most })),
      measures.map(([, valueOf, format], i) => h(i ? "td.numeric.quiet" : "td.numeric", {}, format(valueOf(row))))))));
}

const shortestSpan = 60_000;
// Nothing was read during a longer pause, so no line crosses it.
const longestStep = 60_000;
const colours = 6;

let cursor = null;

function point(at) {
  cursor = at;
  redraw();
}

/** Draws series of {name, values}, with a value or null for each time. The pointer and the arrow keys read them off. */
export function timeline(label, times, series, format) {
  const end = times.at(-1);
  const start = Math.min(times[0], end - shortestSpan);
  // Powers of two give round figures in binary units.
  const top = 2 ** Math.ceil(Math.log2(Math.max(4096, ...series.flatMap((one) => one.values))));
  const x = (i) => (100 * (times[i] - start)) / (end - start);
  const y = (value) => 100 - (100 * value) / top;
  const index = times.includes(cursor) ? times.indexOf(cursor) : times.length - 1;
  const colour = (i) => ({ "--colour": `var(--series-${i % colours})` });
  const path = (values) => values.map((value, i) => {
    const joined = values[i - 1] != null && times[i] - times[i - 1] <= longestStep;
    return value == null ? "" : `${joined ? "L" : "M"}${x(i)} ${y(value)}h0`;
  }).join("");

  const onpointermove = ({ currentTarget, clientX }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const at = start + ((clientX - left) / width) * (end - start);
    point(times.reduce((best, time) => (Math.abs(time - at) < Math.abs(best - at) ? time : best)));
  };
  const onkeydown = (event) => {
    const to = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: times.length - 1 }[event.key];
    if (!(to in times)) return;
    event.preventDefault();
    point(times[to]);
  };
  const reading = (one) => (one.values[index] == null ? "not read" : format(one.values[index]));

  return h("figure.timeline", {},
    h("div.levels", { "aria-hidden": true }, [1, 0.75, 0.5, 0.25, 0].map((share) => h("span", {}, format(top * share)))),
    h("div.plot", {
      role: "slider", tabindex: 0, "aria-label": label, "aria-valuemin": 0, "aria-valuemax": times.length - 1, "aria-valuenow": index,
      "aria-valuetext": `${clock(times[index])}: ${series.map((one) => `${one.name} ${reading(one)}`).join(", ")}`,
      onpointermove, onkeydown, onpointerleave: () => point(null),
    }, h("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
      [0, 25, 50, 75, 100].map((level) => h("line", { x1: 0, x2: 100, y1: level, y2: level })),
      h("line.cursor", { x1: x(index), x2: x(index), y1: 0, y2: 100 }),
      series.map(({ values }, i) => h("g", colour(i), h("path", { d: path(values) }),
        values[index] != null && h("path.point", { d: `M${x(index)} ${y(values[index])}h0` }))).reverse())),
    h("div.times", { "aria-hidden": true }, [start, (start + end) / 2, end].map((time) => h("span", {}, clock(time)))),
    h("figcaption.legend", {}, h("span.quiet", {}, `At ${clock(times[index])}`),
      h("ul.legend", {}, series.map((one, i) => h("li", colour(i), h("span.cut", {}, one.name), h("strong", {}, reading(one)))))));
}
