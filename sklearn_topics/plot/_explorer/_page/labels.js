// How a topic and its warnings are shown, wherever it appears.
import { button, span } from "./dom.js";
import { membersOf } from "./edits.js";
import { listed } from "./format.js";
import { isSelected, model, state } from "./state.js";
import { editsAt, nameOf } from "./work.js";

const JUNK_REASONS = {
  dead: "no document uses it",
  debris: "its top words are mostly codes, numbers or fragments",
  boilerplate: "its documents repeat the same text",
  "repeated text": "it is made of copies of one text",
  chance: "its top words share documents no more often than by chance",
  incoherent: "its top words seldom occur in the same documents",
  "few documents": "half of it comes from one or two documents",
};
// Below this, a refit is more likely to miss the topic than to find it again.
const MIN_STABILITY = 0.5;

export const isDropped = (topic, level = state.level) => editsAt(level).drop.includes(topic);

export const mergedWith = (topic, level = state.level) =>
  membersOf(editsAt(level), topic).filter((member) => member !== topic);

/** What may be wrong with a topic, each as a short flag and as a sentence. */
export function warningsOf(number, level = state.level) {
  const { junk, neighbours, stability } = model.levels[level].topics[number];
  const duplicates = neighbours.filter((other) => other.duplicate).map(({ topic }) => topic);
  return [
    junk && { flag: junk, text: `Perhaps junk: ${JUNK_REASONS[junk] ?? junk}.` },
    duplicates.length > 0 && {
      flag: `like ${duplicates.join(", ")}`,
      text: `Near-duplicate: it uses much the same words as topic ${listed(duplicates)}.`,
    },
    stability !== null &&
      stability < MIN_STABILITY && {
        flag: "unstable",
        text: "Unstable: refits on resampled documents seldom find it again.",
      },
  ].filter(Boolean);
}

export function flagsOf(topic, level = state.level) {
  const others = mergedWith(topic, level);
  return [
    isDropped(topic, level) && span("flag edit", "dropped"),
    others.length > 0 && span("flag edit", `merged with ${others.join(", ")}`),
    warningsOf(topic, level).map(({ flag }) => span("flag", flag)),
  ];
}

export const topicLink = (topic, level = state.level) =>
  button(
    isDropped(topic, level) ? "topic-link dropped" : "topic-link",
    { "data-topic": topic, "data-level": level, "aria-current": isSelected({ level, topic }) },
    span("badge", topic),
    span("topic-name", nameOf(topic, level)),
  );
