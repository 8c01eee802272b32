// Keeps the view in the address's fragment, so that a link, a reload and Back restore it.
import { SORT_KEYS } from "./sorting.js";
import { DEFAULT_VIEW, model, state, update, watch } from "./state.js";
import { TABS } from "./tabs.js";

// A run of changes to one of these, as in typing or dragging, is one step for Back.
const GRADUAL = ["search", "relevance"];

let lastChange = "";
let isRestoring = false;

/** The view that the address asks for. Whatever does not fit this model keeps its default. */
function viewInAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const field = (key, isValid, convert = String) =>
    fields.get(key) && isValid(fields.get(key)) ? convert(fields.get(key)) : DEFAULT_VIEW[key];
  const isIndexOf = (items) => (text) => /^\d+$/.test(text) && Number(text) < items.length;
  const level = field("level", isIndexOf(model.levels), Number);
  return {
    level,
    topic: field("topic", isIndexOf(model.levels[level].topics), Number),
    tab: field("tab", (tab) => TABS.has(tab)),
    search: field("search", Boolean),
    relevance: field(
      "relevance",
      (text) => text >= 0 && text <= 1,
      (text) => Math.round(20 * text) / 20,
    ),
    sort: field("sort", (sort) => SORT_KEYS.includes(sort.replace(/^-/, ""))),
    group: field("group", Boolean),
  };
}

function restoreView() {
  isRestoring = true;
  update(viewInAddress());
  isRestoring = false;
  lastChange = "";
}

function recordView(changed) {
  if (isRestoring || changed.length === 0) {
    return;
  }
  const keys = Object.keys(DEFAULT_VIEW).filter((key) => state[key] !== DEFAULT_VIEW[key]);
  const fragment = `#${new URLSearchParams(keys.map((key) => [key, state[key]]))}`;
  const isSameStep = String(changed) === lastChange && GRADUAL.includes(lastChange);
  lastChange = String(changed);
  history[isSameStep ? "replaceState" : "pushState"](null, "", fragment);
}

export function startAddress() {
  // In a notebook the page has no address, and the history is the notebook's.
  if (location.protocol !== "about:") {
    restoreView();
    addEventListener("popstate", restoreView);
    watch(Object.keys(DEFAULT_VIEW), recordView);
  }
}
