// The tab with a table of every topic's figures.
import { button, byId, render, span } from "./dom.js";
import { amount, fixed, percent } from "./format.js";
import { flagsOf, isDropped, mergedWith, topicLink, warningsOf } from "./labels.js";
import { directionOf, sortTopics } from "./sorting.js";
import { model, shownLevel, watch } from "./state.js";
import { dataTable, offerCsv } from "./tables.js";
import { nameOf } from "./work.js";

const sortedTopics = () =>
  sortTopics(shownLevel().topics.keys()).map((number) => ({
    number,
    ...shownLevel().topics[number],
  }));

const hasStability = () => shownLevel().topics.some(({ stability }) => stability !== null);

const sortable = (key, title, cell, kind) => ({
  title: button(directionOf(key), { "data-sort": key }, title),
  sort: directionOf(key),
  cell,
  kind,
});

function drawFigures() {
  const figure = (key, title, format) => sortable(key, title, (row) => format(row[key]), "figure");
  const rows = sortedTopics();
  const columns = [
    sortable("name", "Topic", ({ number }) => [
      topicLink(number),
      span("row-flags", flagsOf(number)),
    ]),
    figure("share", "Share", percent),
    figure("nDocuments", "Documents", amount),
    figure("coherence", "Coherence", fixed),
    figure("exclusivity", "Exclusivity", fixed),
    hasStability() && figure("stability", "Stability", fixed),
    { title: "Nearest", cell: ({ neighbours: [nearest] }) => nearest && topicLink(nearest.topic) },
    {
      title: "Similarity",
      cell: ({ neighbours: [nearest] }) => fixed(nearest?.similarity ?? null),
      kind: "figure",
    },
  ];
  render(byId("table"), dataTable("Topics", columns, rows));
  render(
    byId("table-note"),
    `Share is of ${model.shareOf}. Documents counts those in which the topic is the largest. `,
    "Coherence is above 0 if its top words occur together, and exclusivity is 1 if no other topic ",
    "uses them.",
    hasStability() && " Stability is near 1 if refits find the topic again.",
  );
}

const topicRecord = (topic) => ({
  topic: topic.number,
  name: nameOf(topic.number),
  words: topic.summary.join(", "),
  share: topic.share,
  n_documents: topic.nDocuments,
  coherence: topic.coherence,
  exclusivity: topic.exclusivity,
  ...(hasStability() ? { stability: topic.stability } : {}),
  nearest: topic.neighbours[0]?.topic,
  similarity: topic.neighbours[0]?.similarity,
  warnings: warningsOf(topic.number)
    .map(({ text }) => text)
    .join(" "),
  dropped: isDropped(topic.number),
  merged_with: mergedWith(topic.number).join(" and "),
});

export function startFigures() {
  offerCsv("table-csv", () => ["topics", sortedTopics().map(topicRecord)]);
  watch(["topic", "sort", "work"], drawFigures, ["table"]);
}
