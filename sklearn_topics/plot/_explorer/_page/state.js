// The model, as _topics.py describes it, and what the reader has chosen.
import { byId } from "./dom.js";

export const model = JSON.parse(byId("model").textContent);

export const state = {
  topic: null,
  // The word that was searched for or clicked, and the one under the pointer, as indices.
  word: null,
  hoveredWord: null,
  relevance: 1,
  sort: { key: "share", descending: true },
  names: model.topics.map((topic) => topic.name),
};

const views = [];

/** Draw a view now, and whenever one of the named parts of the state changes. */
export function watch(keys, draw) {
  views.push({ keys, draw });
  draw();
}

export function update(changes) {
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  for (const { keys, draw } of views) {
    if (keys.some((key) => changed.includes(key))) {
      draw();
    }
  }
}

export const nameOf = (topic) => state.names[topic] || model.topics[topic].label;

/** A map from the topics that use a word to their shares of it. */
export function topicsOfWord(word) {
  const pairs = model.wordTopics[word];
  const shares = new Map();
  for (let i = 0; i < pairs.length; i += 2) {
    shares.set(pairs[i], pairs[i + 1] / 1000);
  }
  return shares;
}

/** Select the topic that an element, or one around it, stands for. */
export function selectTopicOf(element) {
  const selector = element.closest("[data-topic]");
  if (selector) {
    update({ topic: Number(selector.dataset.topic) });
  }
}
