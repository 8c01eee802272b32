// Prevalence: a heat map of the topics, or the selected one as bars by group or a line over time.
import { bar, byId, html, largest, percent, span, svg } from "./dom.js";
import { model, nameOf, state, watch } from "./state.js";

const MAX_HEAT_ROWS = 25;
const PLOT = { height: 210, top: 10, bottom: 24, left: 48, right: 12 };

function describeGroup(topic, group) {
  const { groups, mean, low, high } = model.prevalence;
  const interval = `${percent(low[topic][group])} to ${percent(high[topic][group])}`;
  return `${groups[group]}: ${percent(mean[topic][group])} (${interval})`;
}

function heatMap(width) {
  const { groups, mean } = model.prevalence;
  const topics = [...model.topics.keys()]
    .sort((a, b) => model.topics[b].share - model.topics[a].share)
    .slice(0, MAX_HEAT_ROWS);
  const peak = largest(topics.flatMap((topic) => mean[topic]));
  const cell = (topic, group) =>
    html("span", {
      title: describeGroup(topic, group),
      style: `opacity: ${0.04 + (0.96 * mean[topic][group]) / peak}`,
    });
  const row = (topic) =>
    html(
      "button",
      { type: "button", class: "heat-row", "data-topic": topic, tabindex: -1 },
      span("heat-name", span("badge", topic), span("chip-name", nameOf(topic))),
      span("cells", ...groups.map((_, group) => cell(topic, group))),
    );
  const every = Math.ceil(groups.length / (width / 24));
  const labels = groups.map((name, i) => span("", i % every ? "" : span("", name)));
  const which = topics.length < model.topics.length ? `The ${topics.length} largest topics. ` : "";
  return {
    note: `${which}The strongest colour is a share of ${percent(peak)}.`,
    nodes: [
      ...topics.map(row),
      html("div", { class: "heat-row" }, span(""), span("heat-labels note", ...labels)),
    ],
  };
}

function groupBars(topic) {
  const { groups, mean, low, high } = model.prevalence;
  const peak = largest(high[topic]);
  const row = (group) => {
    const [from, to] = [low, high].map((bound) => (100 * bound[topic][group]) / peak);
    const whisker = html("span", {
      class: "whisker",
      style: `left: ${from}%; width: ${to - from}%`,
    });
    return html(
      "div",
      { class: "group", title: describeGroup(topic, group) },
      span("word-text", groups[group]),
      span("bars", bar("within", mean[topic][group] / peak), whisker),
      span("figure note", percent(mean[topic][group])),
    );
  };
  return [...groups.keys()].sort((a, b) => mean[topic][b] - mean[topic][a]).map(row);
}

/** Round values from 0 to at least the peak. */
function axisTicks(peak) {
  const magnitude = 10 ** Math.floor(Math.log10(peak / 4));
  const step = [1, 2, 5, 10].map((unit) => unit * magnitude).find((size) => 4 * size >= peak);
  return Array.from({ length: Math.ceil(peak / step) + 1 }, (_, i) => i * step);
}

function timeLine(topic, width) {
  const { groups, positions, mean, low, high } = model.prevalence;
  const ticks = axisTicks(Math.max(largest(high[topic]), 0.004));
  const x = (group) => PLOT.left + positions[group] * (width - PLOT.left - PLOT.right);
  const floor = PLOT.height - PLOT.bottom;
  const y = (value) => floor - (value / ticks.at(-1)) * (floor - PLOT.top);
  const points = (values) => values[topic].map((value, group) => `${x(group)},${y(value)}`);
  const chart = svg("svg", { class: "timeline", viewBox: `0 0 ${width} ${PLOT.height}` });
  for (const tick of ticks) {
    chart.append(
      svg("path", { class: "grid", d: `M${PLOT.left},${y(tick)}H${width - PLOT.right}` }),
      svg("text", { x: PLOT.left - 8, y: y(tick) + 4, "text-anchor": "end" }, percent(tick)),
    );
  }
  chart.append(
    svg("polygon", { points: [...points(high), ...points(low).reverse()].join(" ") }),
    svg("polyline", { points: points(mean).join(" ") }),
  );
  let free = 0;
  groups.forEach((name, group) => {
    const title = svg("title", {}, describeGroup(topic, group));
    chart.append(svg("circle", { cx: x(group), cy: y(mean[topic][group]), r: 3 }, title));
    const half = 3.5 * name.length;
    const centre = Math.min(Math.max(x(group), half), width - half);
    if (centre - half >= free) {
      chart.append(svg("text", { x: centre, y: PLOT.height - 4, "text-anchor": "middle" }, name));
      free = centre + half + 24;
    }
  });
  return [chart];
}

function drawPrevalence() {
  const width = byId("prevalence").clientWidth;
  const chart = model.prevalence.positions ? timeLine : groupBars;
  const { note, nodes } =
    state.topic === null
      ? heatMap(width)
      : { note: "The topic’s share, with its 95% interval.", nodes: chart(state.topic, width) };
  byId("prevalence-note").textContent = note;
  byId("prevalence").replaceChildren(...nodes);
}

export function startPrevalence() {
  if (model.prevalence) {
    byId("prevalence-panel").hidden = false;
    byId("prevalence-title").textContent = model.prevalence.positions
      ? "Prevalence over time"
      : "Prevalence by group";
    watch(["topic"], drawPrevalence);
    window.addEventListener("resize", drawPrevalence);
  }
}
