// The search box, which suggests words as one types.
import { byId, html, render, span } from "./dom.js";
import { amount } from "./format.js";
import { fold, searchMatches, wordsBySpelling } from "./matching.js";
import { model, state, update, watch } from "./state.js";

const MAX_SUGGESTIONS = 8;
// A word this long that starts the search is probably its stem.
const MIN_STEM_LENGTH = 4;

let suggested = [];
let active = -1;

/** The word itself, words that start with it, its stems, and words that contain it. */
function suggestWords(search) {
  const wanted = fold(search);
  const tiers = [[], [], [], []];
  for (const [text, words] of wanted ? wordsBySpelling() : []) {
    const isStem =
      text.length >= MIN_STEM_LENGTH && wanted.startsWith(text) && !wanted.includes(" ");
    if (isStem || text.includes(wanted)) {
      tiers[[text === wanted, text.startsWith(wanted), isStem, true].indexOf(true)].push(...words);
    }
  }
  return tiers.flat().slice(0, MAX_SUGGESTIONS);
}

function showSuggestions(words) {
  suggested = words;
  const options = words.map((word, i) =>
    html(
      "div",
      { id: `suggestion-${i}`, role: "option", "aria-selected": i === active, "data-word": word },
      span("word-text", model.words[word]),
      span("figure note", amount(model.wordTotals[word])),
    ),
  );
  render(byId("suggestions"), options);
  byId("suggestions").hidden = words.length === 0;
  byId("search").ariaExpanded = words.length > 0;
  byId("search").setAttribute("aria-activedescendant", options[active]?.id ?? "");
}

function bestTopic() {
  const { named = [], shares = [] } = searchMatches() ?? {};
  return named[0] ?? [...shares].sort(([, a], [, b]) => b * b - a * a)[0]?.[0];
}

/** Search for a suggested word, or else for what was typed, and open the best topic. */
function finishSearch(word) {
  showSuggestions([]);
  update({ search: model.words[word] ?? state.search });
  update({ topic: bestTopic() ?? state.topic });
}

export function startSearch() {
  const box = byId("search");
  box.addEventListener("input", () => {
    active = -1;
    showSuggestions(suggestWords(box.value));
    update({ search: box.value });
  });
  box.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) {
      return;
    }
    if (step && suggested.length > 0) {
      event.preventDefault();
      active = (Math.max(active + step, -1) + suggested.length) % suggested.length;
      showSuggestions(suggested);
    } else if (event.key === "Enter") {
      finishSearch(suggested[active < 0 && bestTopic() === undefined ? 0 : active]);
    }
  });
  box.addEventListener("blur", () => showSuggestions([]));
  // A click would come too late: the box loses the focus first.
  byId("suggestions").addEventListener("mousedown", (event) => {
    event.preventDefault();
    const option = event.target.closest("[data-word]");
    if (option) {
      finishSearch(Number(option.dataset.word));
    }
  });
  byId("clear-search").addEventListener("click", () => update({ search: "" }));
  watch(["search"], () => {
    if (box.value !== state.search) {
      box.value = state.search;
      showSuggestions([]);
    }
  });
}
