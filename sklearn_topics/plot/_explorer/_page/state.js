// The model, as the Python modules beside this folder describe it, and what the reader has chosen.
import { byId, keepingFocus } from "./dom.js";

export const model = JSON.parse(byId("model").textContent);

/** The part of the state that the address holds, as it is when the page opens. */
export const DEFAULT_VIEW = {
  // Only a tree has more than one level.
  level: 0,
  topic: null,
  tab: "overview",
  search: "",
  relevance: 1,
  // A column, after a minus sign if its largest values come first.
  sort: "-share",
  // The name of the group or period whose typical topics are shown.
  group: "",
};

export const state = {
  ...DEFAULT_VIEW,
  hoveredWord: null,
  // For each level: its edits, and those that undo and redo would bring back.
  work: [],
};

const views = [];

const isVisible = ({ tabs }) => !tabs || tabs.includes(state.tab);

/** Draw a view now, and when one of the named parts of the state changes while its tab is open. */
export function watch(keys, draw, tabs) {
  const view = { keys: [...keys, "level", ...(tabs ? ["tab"] : [])], draw, tabs };
  views.push(view);
  if (isVisible(view)) {
    draw([]);
  }
}

export function update(changes) {
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  keepingFocus(() => {
    for (const view of views) {
      if (isVisible(view) && view.keys.some((key) => changed.includes(key))) {
        view.draw(changed);
      }
    }
  });
}

export const shownLevel = () => model.levels[state.level];

export const shownTopic = () => shownLevel().topics[state.topic];

export const isSelected = ({ level, topic }) => level === state.level && topic === state.topic;

/** Select the topic that an element's data attributes stand for. */
export function selectTopic({ topic, level = state.level }) {
  update({ topic: Number(topic), level: Number(level) });
}

/** A map from the topics that use a word to their shares of it, negative at an axis's far end. */
export function topicsOfWord(word, level = state.level) {
  const pairs = model.levels[level].wordTopics[word];
  const shares = new Map();
  for (let i = 0; i < pairs.length; i += 2) {
    shares.set(pairs[i], pairs[i + 1] / 1000);
  }
  return shares;
}
