// The selected topic's top documents.
import { byId, html, render, span } from "./dom.js";
import { amount, percent } from "./format.js";
import { model, shownTopic, state, watch } from "./state.js";
import { offerCsv } from "./tables.js";

function documentCard({ row, weight, pieces, group, date }) {
  // Plain text and the topic's words take turns.
  const text = pieces.map((piece, i) => (i % 2 ? html("mark", {}, piece) : piece));
  const figure = model.weightsAreShares
    ? `${percent(weight)} this topic`
    : `weight ${amount(weight)}`;
  return html(
    "article",
    { class: weight < 0 ? "far-side" : undefined },
    html(
      "header",
      { class: "note" },
      span("source", `Document ${row}`),
      date && span("date", date),
      group && span("group", Number.isNaN(Number(group)) ? group : `group ${group}`),
      span("figure", figure),
    ),
    html("p", { dir: "auto" }, text),
  );
}

function documentsNote(documents) {
  if (!documents) {
    const call = html("code", {}, "explorer.save(path, documents=True)");
    return ["This file holds no document’s text. To include excerpts, save it with ", call, "."];
  }
  if (documents.length === 0) {
    return "No documents are quoted for this topic.";
  }
  return [
    model.hasTexts
      ? "Excerpts, with the topic’s words highlighted."
      : "Each document’s commonest words, with the topic’s highlighted.",
    model.masked && " Contact details and long numbers are masked.",
  ];
}

function drawDocuments() {
  const documents = shownTopic()?.documents;
  byId("documents-panel").hidden = !shownTopic();
  byId("documents-csv").hidden = !documents?.length;
  render(byId("documents-note"), documentsNote(documents));
  const sideOf = ({ weight }) => (weight < 0 ? "Negative side" : "Positive side");
  render(
    byId("documents"),
    [...Map.groupBy(documents ?? [], sideOf)].map(([side, some]) => [
      model.signed && html("h4", {}, side),
      html("div", { class: "documents" }, some.map(documentCard)),
    ]),
  );
}

export function startDocuments() {
  offerCsv("documents-csv", () => [
    `topic_${state.topic}_documents`,
    shownTopic().documents.map(({ row, pieces, ...rest }) => ({
      document: row,
      ...rest,
      text: pieces.join(""),
    })),
  ]);
  watch(["topic"], drawDocuments, ["overview"]);
}
