// Starts the views, and handles what belongs to the page as a whole.
import { startDocuments } from "./documents.js";
import { byId, counted } from "./dom.js";
import { startList } from "./list.js";
import { startMap } from "./map.js";
import { startNames } from "./names.js";
import { startPrevalence } from "./prevalence.js";
import { startSearch } from "./search.js";
import { model, selectTopicOf, state, update } from "./state.js";
import { startWords } from "./words.js";

function switchTheme() {
  const { style } = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || preferred) === "dark" ? "light" : "dark";
}

function handleShortcut(event) {
  if (byId("exported").open) {
    return;
  }
  if (event.key === "Escape") {
    update(state.word === null ? { topic: null } : { word: null });
  } else if (event.key === "/" && !event.target.matches("#search, #name")) {
    event.preventDefault();
    byId("search").select();
    byId("search").focus();
  }
}

document.title = model.title;
byId("title").textContent = model.title;
byId("summary").textContent = [
  counted(model.topics.length, "topic"),
  counted(model.nDocuments, "document"),
  counted(model.nWords, "word"),
].join(" · ");
byId("theme").addEventListener("click", switchTheme);
document.addEventListener("click", (event) => selectTopicOf(event.target));
document.addEventListener("keydown", handleShortcut);

startList();
startNames();
startMap();
startWords();
startSearch();
startDocuments();
startPrevalence();
