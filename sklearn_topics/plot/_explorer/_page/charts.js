// Drawings of estimates: along an axis of time, and as bars with intervals.
// An estimate is {mean, low, high}, whose bounds are null if it has no interval.
import { html, span, svg } from "./dom.js";
import { fixed, largest } from "./format.js";

const TIMELINE = { height: 240, top: 10, bottom: 26, left: 44, right: 12 };
const SPARKLINE = { width: 600, height: 30, margin: 2 };
// Roughly, the pixels that a character of an axis label takes, and those between two labels.
const LABEL_CHARACTER_WIDTH = 7;
const LABEL_SPACING = 28;

/** Runs of periods that follow one another with no empty period between them. */
function unbrokenRuns({ followsGap }) {
  const starts = [...followsGap.keys()].filter((period) => period === 0 || followsGap[period]);
  return starts.map((start, i) => [...followsGap.keys()].slice(start, starts[i + 1]));
}

// Repeating the first point makes a run of one period show as a dot.
const pathThrough = (corners) => `M${corners[0]}L${corners.join("L")}`;

/** Round values from 0 to at least the peak. */
function axisTicks(peak) {
  const magnitude = 10 ** Math.floor(Math.log10(peak / 5));
  const step = [1, 2, 5, 10].map((unit) => unit * magnitude).find((size) => 5 * size >= peak);
  return Array.from({ length: Math.ceil(peak / step) + 1 }, (_, i) => i * step);
}

function periodLabels(names, x, width) {
  let free = 0;
  return names.map((name, period) => {
    const half = (LABEL_CHARACTER_WIDTH * name.length) / 2;
    const centre = Math.min(Math.max(x(period), half), width - half);
    if (centre - half < free) {
      return null;
    }
    free = centre + half + LABEL_SPACING;
    return [
      svg("path", { class: "tick", d: `M${x(period)},${TIMELINE.height - TIMELINE.bottom}v5` }),
      svg("text", { x: centre, y: TIMELINE.height - 6, "text-anchor": "middle" }, name),
    ];
  });
}

export function timeline(axis, estimates, width) {
  const { height, top, bottom, left, right } = TIMELINE;
  const peak = largest(estimates.map(({ mean }) => mean));
  // One small period's wide interval must not flatten the whole line.
  const ceiling = Math.min(largest(estimates.map(({ mean, high }) => high ?? mean)), 1.5 * peak);
  const ticks = axisTicks(Math.min(Math.max(ceiling, 0.005), 1));
  const x = (period) => left + axis.positions[period] * (width - left - right);
  const y = (value) => {
    const fraction = Math.min(Math.max(value / ticks.at(-1), 0), 1);
    return height - bottom - fraction * (height - bottom - top);
  };
  const corners = (run, key) => run.map((i) => [x(i), y(estimates[i][key] ?? estimates[i].mean)]);
  const radius = estimates.length > width / 8 ? 1.5 : 3;
  return svg(
    "svg",
    {
      class: "timeline",
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": "A line chart of the values in the table below",
    },
    ticks.map((tick) => [
      svg("path", { class: "grid", d: `M${left},${y(tick)}H${width - right}` }),
      svg(
        "text",
        { x: left - 8, y: y(tick) + 4, "text-anchor": "end" },
        `${fixed(100 * tick, ticks[1] < 0.0099 ? 1 : 0)}%`,
      ),
    ]),
    unbrokenRuns(axis).map((run) => [
      svg("path", {
        class: run.length > 1 ? "band" : "band lone",
        d: pathThrough([...corners(run, "high"), ...corners(run, "low").reverse()]),
      }),
      svg("path", { class: "line", d: pathThrough(corners(run, "mean")) }),
    ]),
    estimates.map(({ mean }, period) => svg("circle", { cx: x(period), cy: y(mean), r: radius })),
    periodLabels(axis.names, x, width),
  );
}

/** A small line without axes, scaled to its own peak. */
export function sparkline(axis, means) {
  const { width, height, margin } = SPARKLINE;
  const peak = largest(means);
  const corner = (period, value) => [
    (axis.positions[period] * width).toFixed(1),
    (height - margin - (Math.max(value, 0) / peak) * (height - 2 * margin)).toFixed(1),
  ];
  const runs = unbrokenRuns(axis);
  const line = (run) => run.map((period) => corner(period, means[period]));
  const area = (run) => [corner(run[0], 0), ...line(run), corner(run.at(-1), 0)];
  return svg(
    "svg",
    {
      class: "sparkline",
      viewBox: `0 0 ${width} ${height}`,
      preserveAspectRatio: "none",
      "aria-hidden": true,
    },
    svg("path", { class: "band", d: runs.map(area).map(pathThrough).join("") }),
    svg("path", { class: "line", d: runs.map(line).map(pathThrough).join("") }),
  );
}

/** A function that draws any of these estimates as a bar from 0, all on one scale. */
export function intervalBars(estimates) {
  const from = -largest(estimates.map(({ mean, low }) => -(low ?? mean)));
  const to = largest(estimates.map(({ mean, high }) => high ?? mean));
  const stretch = (kind, a, b) => {
    const [start, size] = [Math.min(a, b) - from, Math.abs(b - a)];
    const style = `left: ${(100 * start) / (to - from)}%; width: ${(100 * size) / (to - from)}%`;
    return html("span", { class: kind, style });
  };
  return ({ mean, low, high }) =>
    span(
      "bars with-interval",
      stretch(mean < 0 ? "bar negative" : "bar within", 0, mean),
      low !== null && stretch("whisker", low, high),
    );
}
