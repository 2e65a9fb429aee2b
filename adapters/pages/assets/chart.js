// Draws a History as stacked bars, with a legend.

import { byId, html, show, svg } from "./dom.js";
import { rate, sum } from "./format.js";
import { kept } from "./history.js";

const margin = { left: 64, top: 8, bottom: 22 };

export function drawChart(history) {
  const { clientWidth: width, clientHeight: height } = byId("chart");
  const peak = Math.max(0, ...history.samples.map((s) => s.total));
  const levels = peak ? gridLevels(peak) : [0, 1e6];
  const y = (value) => height - margin.bottom - (value / levels.at(-1)) * (height - margin.bottom - margin.top);
  const pitch = (width - margin.left) / kept;
  const column = (s, i) => stack(layers(history, s), width - (history.samples.length - i) * pitch, pitch * 0.8, y);
  show("chart",
    width > 0 && svg("svg", { width, height, role: "img", "aria-label": "Download speed by mirror" },
      svg("g", {}, levels.flatMap((level) => gridLine(level, y(level), width))),
      svg("text", { x: margin.left, y: height - 4 }, "a minute ago"),
      svg("text", { x: width, y: height - 4, "text-anchor": "end" }, "now"),
      svg("g", {}, history.samples.map(column))),
    !peak && html("p", { class: "note" }, "Downloads show here while this page is open."));
  show("legend", legend(history));
}

function gridLevels(peak) {
  const decade = 10 ** Math.floor(Math.log10(Math.max(peak, 4) / 4));
  const step = decade * [1, 2, 5, 10].find((factor) => 4 * factor * decade >= peak);
  return Array.from({ length: Math.ceil(peak / step) + 1 }, (_, i) => i * step);
}

const gridLine = (level, y, width) => [
  svg("line", { x1: margin.left, x2: width, y1: Math.round(y) + 0.5, y2: Math.round(y) + 0.5 }),
  svg("text", { x: margin.left - 8, y: y + 4, "text-anchor": "end" }, level ? rate(level) : "0"),
];

function layers(history, sample) {
  const named = [...history.named]
    .sort(([, a], [, b]) => a - b)
    .map(([name, colour]) => ({ name, style: `series-${colour}`, value: sample.rates.get(name) ?? 0 }));
  const rest = Math.floor(sample.total - sum(named.map((layer) => layer.value)));
  return [...named, { name: "others", style: "series-rest", value: Math.max(0, rest) }];
}

function stack(layers, x, width, y) {
  let below = 0;
  return svg("g", {}, layers.filter((layer) => layer.value > 0).map(({ name, style, value }) => {
    const bottom = y(below);
    below += value;
    return svg("rect", { class: style, x, width, y: y(below), height: bottom - y(below) }, svg("title", {}, `${name}: ${rate(value)}`));
  }));
}

function legend(history) {
  const entries = layers(history, history.latest);
  if (!history.samples.some((s) => layers(history, s).at(-1).value > 0)) entries.pop();
  return entries.map(({ name, style, value }) =>
    html("li", {}, html("i", { class: `swatch ${style}` }), html("span", { title: name }, name), html("b", {}, value ? rate(value) : "–")));
}
