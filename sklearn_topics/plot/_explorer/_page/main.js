// Starts the views, and handles what belongs to the page as a whole.
import { startAddress } from "./address.js";
import { startDocuments } from "./documents.js";
import { byId, onClick } from "./dom.js";
import { startFigures } from "./figures.js";
import { counted } from "./format.js";
import { startGroups } from "./groups.js";
import { startHeading } from "./heading.js";
import { startList } from "./list.js";
import { startMap } from "./map.js";
import { startReview } from "./review.js";
import { startSearch } from "./search.js";
import { startSorting } from "./sorting.js";
import { model, selectTopic, state, update } from "./state.js";
import { readStored, writeStored } from "./storage.js";
import { startTabs } from "./tabs.js";
import { startWords } from "./words.js";
import { startWork, stepThroughHistory } from "./work.js";

const THEME_KEY = "sklearn-topics:theme";

function switchTheme() {
  const { style } = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (style.colorScheme || preferred) === "dark" ? "light" : "dark";
  // Back at the system's theme, the page follows the system again.
  style.colorScheme = theme === preferred ? "" : theme;
  writeStored(THEME_KEY, style.colorScheme);
}

function handleShortcut(event) {
  const isTyping = event.target.matches("#search, #name");
  if (byId("dialog").open || event.isComposing) {
    return;
  }
  if (event.key === "Escape") {
    update(state.search ? { search: "" } : { topic: null });
  } else if (event.key === "/" && !isTyping) {
    event.preventDefault();
    byId("search").select();
    byId("search").focus();
  } else if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey) && !isTyping) {
    event.preventDefault();
    stepThroughHistory(event.shiftKey ? "redo" : "undo");
  }
}

document.title = model.title;
document.documentElement.style.colorScheme = readStored(THEME_KEY) ?? "";
byId("title").textContent = model.title;
byId("summary").textContent = [
  counted(model.levels.at(-1).topics.length, "topic"),
  counted(model.nDocuments, "document"),
  counted(model.nWords, "word"),
].join(" · ");
byId("theme").addEventListener("click", switchTheme);
onClick(document, "[data-topic]", selectTopic);
document.addEventListener("keydown", handleShortcut);

startWork();
startTabs();
startSorting();
startList();
startHeading();
startSearch();
startWords();
startMap();
startDocuments();
startGroups();
startFigures();
startReview();
startAddress();
