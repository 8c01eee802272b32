// The selected topic's top documents.
import { amount, byId, html, percent, span } from "./dom.js";
import { model, state, watch } from "./state.js";

function documentCard({ row, weight, pieces }) {
  // Plain text and the topic's words take turns.
  const text = pieces.map((piece, i) => (i % 2 ? html("mark", {}, piece) : piece));
  const figure = model.weightsAreShares
    ? `${percent(weight)} this topic`
    : `weight ${amount(weight)}`;
  return html(
    "article",
    {},
    html("header", { class: "note" }, span("source", `Document ${row}`), span("figure", figure)),
    html("p", { dir: "auto" }, ...text),
  );
}

export function startDocuments() {
  byId("documents-note").textContent = model.hasTexts
    ? "Excerpts, with the topic’s words highlighted."
    : "Each document’s commonest words, with the topic’s highlighted.";
  watch(["topic"], () => {
    const documents = model.topics[state.topic]?.documents ?? [];
    byId("documents-panel").hidden = documents.length === 0;
    byId("documents").replaceChildren(...documents.map(documentCard));
  });
}
