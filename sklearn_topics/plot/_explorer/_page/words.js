// The bars: a topic's words against their corpus frequency, or the most salient words.
import { amount, bar, byId, html, largest, moveWithArrows, setTabStop, span } from "./dom.js";
import { model, state, update, watch } from "./state.js";

function shownWords() {
  if (state.topic === null) {
    return model.salient.map((word) => ({ word, total: model.wordTotals[word] }));
  }
  const { words, weights, rankings } = model.topics[state.topic];
  return rankings[Math.round(state.relevance * (rankings.length - 1))].map((i) => ({
    word: words[i],
    weight: weights[i],
    // Signed weights are not parts of a frequency.
    total: model.signed ? undefined : model.wordTotals[words[i]],
  }));
}

function wordRow({ word, weight, total }, longest) {
  const bars = [];
  if (total !== undefined) {
    bars.push(bar("overall", total / longest));
  }
  if (weight !== undefined) {
    bars.push(bar(weight < 0 ? "negative" : "within", Math.abs(weight) / longest));
  }
  const figures = [weight, total].filter((value) => value !== undefined).map(amount);
  const text = model.words[word];
  return html(
    "button",
    { type: "button", class: "word", "data-word": word, title: `${text}: ${figures.join(" of ")}` },
    span("word-text", text),
    span("bars", ...bars),
    span("figure note", figures[0]),
  );
}

function drawWords() {
  const shown = shownWords();
  const longest = largest(shown.map(({ weight, total }) => total ?? Math.abs(weight)));
  const rows = shown.map((entry) => wordRow(entry, longest));
  byId("words").replaceChildren(...rows);
  setTabStop(rows);
  if (rows.length === 0) {
    byId("words").append(html("p", { class: "note" }, "There are no words to show."));
  }

  const keys = {
    within: model.hasCounts ? "Estimated count in this topic" : "Weight in this topic",
    negative: "Negative weight",
    overall: "In the whole corpus",
  };
  byId("legend").replaceChildren(
    ...Object.entries(keys)
      .filter(([kind]) => byId("words").querySelector(`.${kind}`))
      .map(([kind, text]) => span("key", span(`swatch ${kind}`), text)),
  );
  byId("words").parentElement.classList.toggle("salient", state.topic === null);
  byId("words-title").textContent = state.topic === null ? "Most salient words" : "Top words";
  byId("slider").hidden = model.signed;
  byId("relevance").disabled = state.topic === null;
  byId("lambda").textContent = `λ = ${state.relevance.toFixed(2)}`;
  // A row that is removed under the pointer sends no event.
  update({ hoveredWord: null });
}

function markChosenWord() {
  for (const row of byId("words").querySelectorAll("[data-word]")) {
    row.setAttribute("aria-pressed", Number(row.dataset.word) === state.word);
  }
}

function wordAt(event) {
  const row = event.target.closest("[data-word]");
  return row && Number(row.dataset.word);
}

export function startWords() {
  const list = byId("words");
  for (const type of ["mouseover", "focusin"]) {
    list.addEventListener(type, (event) => update({ hoveredWord: wordAt(event) }));
  }
  for (const type of ["mouseleave", "focusout"]) {
    list.addEventListener(type, () => update({ hoveredWord: null }));
  }
  list.addEventListener("click", (event) => {
    update({ word: wordAt(event) === state.word ? null : wordAt(event) });
  });
  byId("relevance").addEventListener("input", (event) => {
    update({ relevance: event.target.valueAsNumber });
  });
  moveWithArrows(list, "[data-word]");
  watch(["topic", "relevance"], drawWords);
  watch(["topic", "relevance", "word"], markChosenWord);
}
