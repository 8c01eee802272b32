// The tabs that compare groups or periods: for all topics at once, or for the selected one.
import { intervalBars, sparkline, timeline } from "./charts.js";
import { button, byId, html, onClick, render, span } from "./dom.js";
import { amount, counted, interval, largest, percent, points } from "./format.js";
import { topicLink } from "./labels.js";
import { sortTopics } from "./sorting.js";
import { model, selectTopic, shownLevel, state, update, watch } from "./state.js";
import { dataTable, offerCsv } from "./tables.js";
import { nameOf } from "./work.js";

// A heat map shows so many groups at a time, which keeps it quick to draw.
const GROUPS_PER_PAGE = 30;
// Estimates are stored as whole numbers of this part of a document.
const UNITS = 10_000;

const shownAxis = () => model.breakdowns[state.tab];

const chosenGroup = () => Math.max(shownAxis().names.indexOf(state.group), 0);

const groupNoun = () => (state.tab === "time" ? "period" : "group");

function estimateOf(kind, topic, group) {
  const [mean, low, high] = shownLevel().breakdowns[state.tab][kind].map((values) =>
    values[topic][group] === null ? null : values[topic][group] / UNITS,
  );
  return { mean, low, high };
}

const cellOf = (topic, group) => ({
  topic,
  group,
  share: estimateOf("prevalence", topic, group),
  effect: estimateOf("effects", topic, group),
  isNegative: shownLevel().breakdowns[state.tab].negativeAxes[group]?.includes(topic) ?? false,
  // The commonest, and then the distinctive.
  words: shownLevel().breakdowns[state.tab].words.map((ranking) => ranking[topic][group]),
});

const cellsOfTopic = (topic) => shownAxis().names.map((_, group) => cellOf(topic, group));

const typicalCells = () =>
  shownLevel()
    .topics.map((_, topic) => cellOf(topic, chosenGroup()))
    .sort((a, b) => b.effect.mean - a.effect.mean || b.share.mean - a.share.mean);

const groupLink = (group) =>
  button("group-link", { "data-group": shownAxis().names[group] }, shownAxis().names[group]);

const sideFlag = ({ isNegative }) => isNegative && span("row-flags", span("flag", "negative side"));

const figureColumn = (title, cell, kind = "") => ({ title, cell, kind: `figure ${kind}` });

const estimateColumns = (title, key, format) => [
  figureColumn(title, (cell) => format(cell[key].mean)),
  figureColumn("95% interval", (cell) => interval(cell[key].low, cell[key].high, format), "note"),
];

function barColumn(cells, key) {
  const draw = intervalBars(cells.map((cell) => cell[key]));
  return {
    title: span("for-screen-readers", "Chart"),
    cell: (cell) => draw(cell[key]),
    kind: "chart optional",
  };
}

function drawTypical() {
  const { names, sizes } = shownAxis();
  const cells = typicalCells();
  render(
    byId("group"),
    names.map((name) => html("option", {}, name)),
  );
  byId("group").selectedIndex = chosenGroup();
  byId("typical-note").textContent =
    `The effect is the topic’s prevalence in these ${counted(sizes[chosenGroup()], "document")} ` +
    "minus that in all the others, in percentage points.";
  const columns = [
    { title: "Topic", cell: (cell) => [topicLink(cell.topic), sideFlag(cell)] },
    ...estimateColumns("Effect", "effect", points),
    barColumn(cells, "effect"),
    figureColumn("Prevalence", ({ share }) => percent(share.mean), "optional"),
  ];
  render(byId("typical"), dataTable("Typical topics", columns, cells, { className: "short" }));
}

function heatMap() {
  const { names } = shownAxis();
  const topics = sortTopics(shownLevel().topics.keys());
  const first = chosenGroup() - (chosenGroup() % GROUPS_PER_PAGE);
  const groups = [...names.keys()].slice(first, first + GROUPS_PER_PAGE);
  const meanOf = (topic, group) => estimateOf("prevalence", topic, group).mean;
  const peak = largest(topics.flatMap((topic) => groups.map((group) => meanOf(topic, group))));
  const heatCell = (mean) =>
    html(
      "span",
      { class: "heat-cell", style: `--heat: ${(Math.max(mean, 0) / peak).toFixed(2)}` },
      percent(mean).replace("%", ""),
    );
  const columns = groups.map((group) => ({
    title: groupLink(group),
    cell: (topic) => heatCell(meanOf(topic, group)),
  }));
  const pageButton = (text, group) =>
    group in names && button("control", { "data-page": names[group] }, text);
  const isCrowded = groups.length > 8 && groups.some((group) => names[group].length > 4);
  return [
    names.length > GROUPS_PER_PAGE &&
      html(
        "div",
        { class: "actions note" },
        `Groups ${first + 1} to ${first + groups.length} of ${amount(names.length)}`,
        pageButton("Previous", first - GROUPS_PER_PAGE),
        pageButton("Next", first + GROUPS_PER_PAGE),
      ),
    dataTable(
      "Topics by groups",
      [{ title: "Topic", cell: (topic) => topicLink(topic) }, ...columns],
      topics,
      { className: isCrowded ? "heat crowded" : "heat" },
    ),
  ];
}

function sparklines() {
  const axis = shownAxis();
  const rows = sortTopics(shownLevel().topics.keys()).map((topic) => {
    const means = axis.names.map((_, period) => estimateOf("prevalence", topic, period).mean);
    return { topic, means, peak: means.indexOf(Math.max(...means)) };
  });
  const columns = [
    { title: "Topic", cell: ({ topic }) => topicLink(topic) },
    {
      title: span("ends", span("", axis.names[0]), span("", axis.names.at(-1))),
      cell: ({ means }) => sparkline(axis, means),
      kind: "chart",
    },
    figureColumn("Peak", ({ means, peak }) => percent(means[peak])),
    { title: "In", cell: ({ peak }) => groupLink(peak) },
  ];
  return dataTable("Every topic’s trend", columns, rows);
}

const groupWords = ({ words: [commonest, distinctive], isNegative }) =>
  commonest &&
  !isNegative && [
    span("commonest", commonest),
    distinctive && span("distinctive", span("note", "More than elsewhere: "), distinctive),
  ];

function topicByGroup() {
  const axis = shownAxis();
  const cells = cellsOfTopic(state.topic);
  if (!axis.positions) {
    cells.sort((a, b) => b.share.mean - a.share.mean);
  }
  const columns = [
    {
      title: state.tab === "time" ? "Period" : "Group",
      cell: (cell) => [groupLink(cell.group), sideFlag(cell)],
    },
    ...estimateColumns("Prevalence", "share", percent),
    barColumn(cells, "share"),
    figureColumn("Documents", ({ group }) => amount(axis.sizes[group]), "note optional"),
  ];
  const shares = cells.map(({ share }) => share);
  return [
    axis.positions && timeline(axis, shares, byId("prevalence").clientWidth),
    dataTable(`The topic by ${groupNoun()}`, columns, cells, { detail: groupWords }),
  ];
}

function prevalenceNote() {
  const { positions, followsGap } = shownAxis();
  const share = `mean share of a document${model.signed ? "’s squared coordinates, on either side" : ""}`;
  const gaps = followsGap?.includes(true) ? " Where there are no documents, the line breaks." : "";
  if (state.topic !== null) {
    const starts = state.tab === "time" ? " A period is named by its start." : "";
    const words = `the commonest words of ${model.signed ? "its positive side" : "the topic"}`;
    return `The topic’s ${share}, with its 95% interval and ${words} there.${starts}${gaps}`;
  }
  return positions
    ? `Each topic’s ${share}, scaled to its own peak. Choose a topic for its values.${gaps}`
    : `Each topic’s ${share}, in percent. Choose a topic for intervals and words.`;
}

function drawGroups() {
  const { positions } = shownAxis();
  byId("typical-panel").hidden = state.topic !== null || shownAxis().names.length < 2;
  if (!byId("typical-panel").hidden) {
    drawTypical();
  }
  byId("prevalence-title").textContent =
    state.tab === "time" ? "Prevalence over time" : "Prevalence by group";
  byId("prevalence-note").textContent = prevalenceNote();
  const overview = positions ? sparklines : heatMap;
  render(byId("prevalence"), state.topic === null ? overview() : topicByGroup());
}

const cellRecord = ({ topic, group, share, effect, words, isNegative }) => ({
  topic,
  name: nameOf(topic),
  [groupNoun()]: shownAxis().names[group],
  n_documents: shownAxis().sizes[group],
  prevalence: share.mean,
  lower: share.low,
  upper: share.high,
  effect: effect.mean,
  effect_lower: effect.low,
  effect_upper: effect.high,
  ...(model.signed ? { side: isNegative ? "negative" : "positive" } : {}),
  words: words[0],
  distinctive_words: words[1],
});

export function startGroups() {
  byId("group").addEventListener("change", ({ target }) => {
    update({ group: shownAxis().names[target.selectedIndex] });
  });
  onClick(byId("prevalence"), "[data-page]", ({ page }) => update({ group: page }));
  onClick(byId("prevalence"), "[data-group]", ({ group }) => {
    update({ group, topic: null });
    byId("group").focus();
  });
  for (const id of ["typical", "prevalence"]) {
    onClick(byId(id), "[data-topic]", (link) => {
      selectTopic(link);
      // The table that was clicked in has given way to another, which starts at the top.
      document.querySelector(".heading").scrollIntoView({ block: "nearest" });
    });
  }
  offerCsv("typical-csv", () => ["typical_topics", typicalCells().map(cellRecord)]);
  offerCsv("prevalence-csv", () => {
    const topics = state.topic === null ? [...shownLevel().topics.keys()] : [state.topic];
    const name = state.topic === null ? "prevalence" : `topic_${state.topic}_prevalence`;
    return [name, topics.flatMap(cellsOfTopic).map(cellRecord)];
  });
  watch(["topic", "group", "sort", "work"], drawGroups, ["groups", "time"]);
  addEventListener("resize", () => shownAxis()?.positions && drawGroups());
}
