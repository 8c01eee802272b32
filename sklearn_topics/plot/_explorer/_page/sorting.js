// The order of the topics, which the list and the table share.
import { onClick } from "./dom.js";
import { model, state, update } from "./state.js";
import { nameOf } from "./work.js";

const FIGURES = ["share", "nDocuments", "coherence", "exclusivity", "stability"];
export const SORT_KEYS = ["number", "name", ...FIGURES];

const collator = new Intl.Collator(undefined, { numeric: true });

/** "ascending" or "descending" for the key that the topics are sorted by; otherwise undefined. */
export const directionOf = (key) => ({ [key]: "ascending", [`-${key}`]: "descending" })[state.sort];

/** Sort topics of one level. A search may give them other shares than those of the corpus. */
export function sortTopics(numbers, level = state.level, shareOf = null) {
  const { topics } = model.levels[level];
  const key = state.sort.replace(/^-/, "");
  const figure = key === "share" && shareOf ? shareOf : (topic) => topics[topic][key];
  const compare =
    {
      number: (a, b) => a - b,
      name: (a, b) => collator.compare(nameOf(a, level), nameOf(b, level)),
    }[key] ?? ((a, b) => figure(a) - figure(b));
  return [...numbers].sort(key === state.sort ? compare : (a, b) => compare(b, a));
}

export function startSorting() {
  onClick(document, "[data-sort]", ({ sort: key }) => {
    const direction = directionOf(key);
    const isDescending = direction ? direction === "ascending" : FIGURES.includes(key);
    update({ sort: isDescending ? `-${key}` : key });
  });
}
