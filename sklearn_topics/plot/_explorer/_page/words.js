// The bars: a topic's words against their count in the corpus, or the most salient words.
import { bar, button, byId, html, moveWithArrows, onClick, render, span } from "./dom.js";
import { amount, fixed, largest } from "./format.js";
import { searchMatches } from "./matching.js";
import { model, shownLevel, shownTopic, state, update, watch } from "./state.js";
import { offerCsv } from "./tables.js";

// Bars of the corpus fade out at this multiple of the topic's longest, or one common word would
// squash all the rest.
const MAX_BAR_RATIO = 2.5;

function shownWords() {
  const entry = (word, weight) => ({ word, weight, total: model.wordTotals[word] });
  if (!shownTopic()) {
    return shownLevel().salient.map((word) => entry(word, null));
  }
  const { words, weights, rankings } = shownTopic();
  const ranking = rankings[Math.round(state.relevance * (rankings.length - 1))];
  return ranking.map((i) => entry(words[i], weights[i]));
}

/** Whether the bars are weights along an axis, which are no part of a word's count. */
const showsAxis = () => model.signed && state.topic !== null;

function formatWeight(weight) {
  if (model.signed) {
    return fixed(weight, 3);
  }
  return amount(model.hasCounts && weight >= 1 ? Math.round(weight) : weight);
}

function wordRow({ word, weight, total }, isTabStop, longest) {
  return button(
    "word",
    {
      "data-word": word,
      "aria-pressed": searchMatches()?.words.includes(word) ?? false,
      tabindex: isTabStop ? 0 : -1,
    },
    span("word-text", model.words[word]),
    span(
      "bars",
      !showsAxis() &&
        bar(total > longest ? "overall cut" : "overall", Math.min(total / longest, 1)),
      weight !== null && bar(weight < 0 ? "negative" : "within", Math.abs(weight) / longest),
    ),
    weight !== null && span("figure weight", formatWeight(weight)),
    span("figure note total", amount(total)),
  );
}

function wordHeader(title) {
  const key = (kind, text) => span("figure", !showsAxis() && span(`swatch ${kind}`), text);
  return html(
    "div",
    { class: "word-header note" },
    html("b", {}, title),
    state.topic !== null && key("within", model.signed ? "Weight" : "Topic"),
    key("overall", "Corpus"),
  );
}

function wordsNote() {
  const total = model.hasCounts ? "count" : "total weight";
  if (state.topic === null) {
    return `The words that best tell the topics apart, with their ${total} in the whole corpus.`;
  }
  return model.signed
    ? `The words at the two ends of this axis, with their ${total} in the whole corpus.`
    : `Each word’s ${total} in the whole corpus, and the estimated part of it in this topic.`;
}

function longestBar(shown) {
  const total = largest(shown.map((entry) => entry.total));
  const weight = largest(shown.map((entry) => Math.abs(entry.weight)));
  if (state.topic === null) {
    return total;
  }
  return model.signed ? weight : Math.min(total, MAX_BAR_RATIO * weight);
}

function drawWords() {
  const shown = shownWords();
  const longest = longestBar(shown);
  const tabStop = shown.find(({ word }) => word === state.hoveredWord) ?? shown[0];
  const sideOf = ({ weight }) => (weight < 0 ? "Negative side" : "Positive side");
  const sections = [...Map.groupBy(shown, (entry) => showsAxis() && sideOf(entry))];
  render(
    byId("words"),
    sections.map(([title, entries]) => [
      wordHeader(title),
      entries.map((entry) => wordRow(entry, entry === tabStop, longest)),
    ]),
    shown.length === 0 && html("p", { class: "note" }, "There are no words to show."),
  );
  byId("words").classList.toggle("salient", state.topic === null);
  byId("words-title").textContent = state.topic === null ? "Most salient words" : "Top words";
  byId("words-note").textContent = wordsNote();
  byId("slider").hidden = model.signed || state.topic === null;
}

function drawSlider() {
  byId("relevance").value = state.relevance;
  byId("lambda").textContent = `λ = ${fixed(state.relevance)}`;
}

function wordRecords() {
  const records = shownWords().map(({ word, weight, total }) => ({
    word: model.words[word],
    ...(weight === null ? {} : { [model.signed ? "weight" : "in_topic"]: weight }),
    in_corpus: total,
  }));
  return [state.topic === null ? "salient_words" : `topic_${state.topic}_words`, records];
}

export function startWords() {
  const list = byId("words");
  for (const type of ["mousemove", "focusin"]) {
    list.addEventListener(type, ({ target }) => {
      const row = target.closest("[data-word]");
      update({ hoveredWord: row && Number(row.dataset.word) });
    });
  }
  for (const type of ["mouseleave", "focusout"]) {
    list.addEventListener(type, () => update({ hoveredWord: null }));
  }
  onClick(list, "[data-word]", ({ word }) => {
    update({ search: state.search === model.words[word] ? "" : model.words[word] });
  });
  byId("relevance").addEventListener("input", ({ target }) => {
    update({ relevance: target.valueAsNumber });
  });
  moveWithArrows(list, "[data-word]");
  offerCsv("words-csv", wordRecords);
  // A row that changes under the pointer sends no event.
  watch(["topic"], () => update({ hoveredWord: null }));
  watch(["relevance"], drawSlider);
  watch(["topic", "relevance", "search"], drawWords, ["overview"]);
}
