// The list of topics: all of them, a tree's outline, or those that a search finds.
import { bar, button, byId, moveWithArrows, onClick, render, span } from "./dom.js";
import { counted, fixed, largest, percent } from "./format.js";
import { flagsOf, isDropped } from "./labels.js";
import { describeSearch, searchMatches } from "./matching.js";
import { directionOf, sortTopics } from "./sorting.js";
import { isSelected, model, selectTopic, shownLevel, state, update, watch } from "./state.js";
import { nameOf } from "./work.js";

// For each level of a tree, the topics whose children are listed.
const opened = model.levels.map(() => new Set());

function outline(numbers, level) {
  const { topics } = model.levels[level];
  return sortTopics(numbers, level).flatMap((topic) => {
    const { share, children } = topics[topic];
    const isOpen = children.length > 0 ? opened[level].has(topic) : undefined;
    const row = { level, topic, share, depth: level, isOpen };
    return [row, ...(isOpen ? outline(children, level + 1) : [])];
  });
}

function matchingRows({ named, shares }) {
  const others = shares.keys().filter((topic) => !named.includes(topic));
  const sorted = sortTopics(others, state.level, (topic) => Math.abs(shares.get(topic)));
  return [...named, ...sorted].map((topic) => ({
    level: state.level,
    topic,
    share: shares.get(topic) ?? null,
    depth: 0,
    sign: model.signed && shares.get(topic) > 0 && "+",
  }));
}

function topicRow(row, isTabStop, largestShare) {
  const { level, topic, share, depth, isOpen, sign } = row;
  const { coherence, summary } = model.levels[level].topics[topic];
  const name = nameOf(topic, level);
  const others = summary.filter((word) => !name.split(", ").includes(word));
  const shareBar = bar(share < 0 ? "negative" : "within", Math.abs(share) / largestShare);
  return button(
    isDropped(topic, level) ? "topic dropped" : "topic",
    {
      "data-topic": topic,
      "data-level": level,
      "aria-current": isSelected(row),
      "aria-expanded": isOpen,
      tabindex: isTabStop ? 0 : -1,
      style: `--depth: ${depth}`,
    },
    span("badge", topic),
    span("topic-name", name),
    span("topic-words note", flagsOf(topic, level), others.join(", ")),
    span("figure share", sign, percent(share), span("track", shareBar)),
    span("figure note coherence", fixed(coherence)),
  );
}

function drawList() {
  const matches = searchMatches();
  const rows = matches ? matchingRows(matches) : outline(model.levels[0].topics.keys(), 0);
  const largestShare = largest(rows.map(({ share }) => Math.abs(share)));
  const tabStop = rows.find(isSelected) ?? rows[0];
  render(
    byId("topics"),
    rows.map((row) => topicRow(row, row === tabStop, largestShare)),
  );
  byId("topics").classList.toggle("tree", model.levels.length > 1 && !matches);
  byId("filter").hidden = !matches;
  render(byId("filter-text"), matches && describeSearch());
  for (const sorter of document.querySelectorAll(".sorters button")) {
    sorter.ariaPressed = Boolean(directionOf(sorter.dataset.sort));
    sorter.className = directionOf(sorter.dataset.sort) ?? "";
  }
}

/** Open a tree down to the selected topic or, if there is none, to the whole level shown. */
function openOutline() {
  for (let { level, topic } = state; level > 0; level -= 1) {
    topic = model.levels[level].topics[topic]?.parent;
    for (const parent of topic === undefined ? model.levels[level - 1].topics.keys() : [topic]) {
      opened[level - 1].add(parent);
    }
  }
}

function revealSelectedRow() {
  const list = byId("topics");
  const row = list.querySelector('[aria-current="true"]');
  if (row) {
    // scrollIntoView would also scroll the page, and any notebook around it.
    const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), row.offsetTop);
  }
}

function setOpen(row, isOpen) {
  opened[row.dataset.level][isOpen ? "add" : "delete"](Number(row.dataset.topic));
  selectTopic(row.dataset);
  drawList();
}

function startTree() {
  const list = byId("topics");
  list.addEventListener("click", ({ target }) => {
    const row = target.closest("[aria-expanded]");
    if (row) {
      setOpen(row, row.ariaExpanded === "false" || row.ariaCurrent === "false");
    }
  });
  list.addEventListener("keydown", (event) => {
    const isOpening = { ArrowRight: true, ArrowLeft: false }[event.key];
    if (event.target.ariaExpanded === String(!isOpening) && isOpening !== undefined) {
      event.preventDefault();
      setOpen(event.target, isOpening);
    }
  });
  onClick(byId("levels"), "[data-level]", ({ level }) => {
    for (const topics of opened) {
      topics.clear();
    }
    update({ level: Number(level), topic: null });
    openOutline();
    drawList();
  });
  const levelButton = ({ topics }, level) =>
    button(
      "control",
      { "data-level": level, "aria-pressed": topics === shownLevel().topics },
      counted(topics.length, "topic"),
    );
  byId("levels").hidden = false;
  watch([], () => render(byId("levels"), "Level", model.levels.map(levelButton)));
}

export function startList() {
  if (model.levels.length > 1) {
    startTree();
  }
  moveWithArrows(byId("topics"), "[data-topic]", (row) => selectTopic(row.dataset));
  watch(["topic"], openOutline);
  watch(["topic", "sort", "search", "work"], drawList);
  watch(["search"], () => byId("topics").scrollTo(0, 0));
  watch(["topic", "search"], revealSelectedRow);
}
