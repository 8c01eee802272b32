// The search box, which suggests words as one types.
import { amount, byId, html, span } from "./dom.js";
import { model, state, update, watch } from "./state.js";

const MAX_SUGGESTIONS = 8;

// Case and accents do not matter.
const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

let foldedWords;
let suggested = [];
let active = 0;

/** The word itself, then words that start with it, then any that contain it; frequent first. */
function matchingWords(query) {
  foldedWords ??= model.words.map(fold);
  const wanted = fold(query);
  const tiers = [[], [], [], []];
  foldedWords.forEach((text, word) => {
    if (text.includes(wanted)) {
      const tests = [model.words[word] === query, text === wanted, text.startsWith(wanted), true];
      tiers[tests.indexOf(true)].push(word);
    }
  });
  return tiers.flat().slice(0, MAX_SUGGESTIONS);
}

function showSuggestions(open) {
  const options = suggested.map((word, i) =>
    html(
      "div",
      { id: `suggestion-${i}`, role: "option", "aria-selected": i === active, "data-word": word },
      span("word-text", model.words[word]),
      span(
        "figure note",
        amount(model.hasCounts ? Math.round(model.wordTotals[word]) : model.wordTotals[word]),
      ),
    ),
  );
  const nothing = html("div", { class: "note", role: "status" }, "No such word on this page.");
  byId("suggestions").replaceChildren(...(options.length ? options : [nothing]));
  byId("suggestions").hidden = !open;
  byId("search").setAttribute("aria-expanded", open);
  byId("search").setAttribute("aria-activedescendant", open ? (options[active]?.id ?? "") : "");
}

/** Choose a word, and open the topic that uses it most. */
function chooseWord(word) {
  byId("search").value = model.words[word];
  showSuggestions(false);
  update({ word, topic: model.wordTopics[word][0] ?? null });
}

export function startSearch() {
  const box = byId("search");
  box.addEventListener("input", () => {
    const query = box.value.trim();
    suggested = query ? matchingWords(query) : [];
    active = 0;
    showSuggestions(query !== "");
    update({ word: suggested[0] ?? null });
  });
  box.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || suggested.length === 0) {
      return;
    }
    if (step) {
      event.preventDefault();
      active = (active + step + suggested.length) % suggested.length;
      showSuggestions(true);
      update({ word: suggested[active] });
    } else if (event.key === "Enter") {
      chooseWord(suggested[active]);
    }
  });
  box.addEventListener("blur", () => showSuggestions(false));
  // A click would come too late: the box loses the focus first.
  byId("suggestions").addEventListener("mousedown", (event) => {
    const option = event.target.closest("[data-word]");
    if (option) {
      chooseWord(Number(option.dataset.word));
    }
  });
  watch(["word"], () => {
    if (document.activeElement !== box) {
      box.value = model.words[state.word] ?? "";
      suggested = state.word === null ? [] : [state.word];
      active = 0;
    }
  });
}
