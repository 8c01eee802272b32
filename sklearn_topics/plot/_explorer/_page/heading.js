// The heading of the selected topic: its figures and warnings, and renaming, merging and dropping.
import { ask } from "./dialog.js";
import { button, byId, html, onClick, render, span } from "./dom.js";
import {
  membersOf,
  namesake,
  withDrop,
  withMerge,
  withName,
  withoutDrop,
  withoutMerge,
} from "./edits.js";
import { amount, fixed, listed, percent } from "./format.js";
import { isDropped, mergedWith, topicLink, warningsOf } from "./labels.js";
import { describeMatch } from "./matching.js";
import { model, shownLevel, shownTopic, state, update, watch } from "./state.js";
import { applyEdits, editsAt, givenName, nameOf } from "./work.js";

// A name that is being typed, and the topic that it is for.
let draft = null;

export function mergeTopics(topic, other) {
  applyEdits(withMerge(editsAt(), topic, other), `Merged topics ${topic} and ${other}`);
}

export function separateTopics(topic) {
  const action = `Separated topics ${listed(membersOf(editsAt(), topic))}`;
  applyEdits(withoutMerge(editsAt(), topic), action);
}

export function toggleDrop(topic) {
  const [change, verb] = isDropped(topic) ? [withoutDrop, "Restored"] : [withDrop, "Dropped"];
  applyEdits(change(editsAt(), topic), `${verb} topic ${listed(membersOf(editsAt(), topic))}`);
}

function startRenaming(text) {
  byId("name").value = text;
  byId("name").focus();
  byId("name").select();
}

function showName() {
  draft = null;
  byId("name").value = shownTopic() ? givenName(state.topic) : "";
}

function commitName() {
  const typed = draft;
  showName();
  if (!typed) {
    return;
  }
  const { level, topic, name } = typed;
  const [edits, { topics }] = [editsAt(level), model.levels[level]];
  const other = namesake(edits, topics, topic, name);
  if (other === undefined) {
    applyEdits(withName(edits, topics, topic, name), `Renamed topic ${topic}`, level);
    return;
  }
  const merged = withName(withMerge(edits, topic, other), topics, other, name);
  ask(`Topic ${other} is already named “${name}”`, "Two topics cannot have the same name.", {
    "Choose another name": () => {
      update({ level, topic });
      startRenaming(name);
    },
    "Merge the two": () => applyEdits(merged, `Merged topics ${topic} and ${other}`, level),
    Cancel: null,
  });
}

function chooseTopicToMerge() {
  const { topic } = state;
  const nearest = shownTopic().neighbours.map((neighbour) => neighbour.topic);
  const options = [...new Set([...nearest, ...shownLevel().topics.keys()])]
    .filter((other) => !membersOf(editsAt(), topic).includes(other) && !isDropped(other))
    .map((other) => html("option", { value: other }, `${other}: ${nameOf(other)}`));
  if (options.length === 0) {
    ask("Nothing to merge with", "No other topic is left.");
    return;
  }
  const select = html("select", { class: "control" }, options);
  ask(`Merge topic ${topic}`, html("label", {}, "With (the most similar come first)", select), {
    Merge: () => mergeTopics(topic, Number(select.value)),
    Cancel: null,
  });
}

function topicFacts({ share, nDocuments, coherence, stability }) {
  const fact = (value, text) => span("fact", html("b", {}, value), ` ${text}`);
  return [
    fact(percent(share), `of ${model.shareOf}`),
    span(
      "fact",
      "main topic of ",
      fact(amount(nDocuments), `document${nDocuments === 1 ? "" : "s"}`),
    ),
    fact(fixed(coherence), "coherence"),
    stability !== null && fact(fixed(stability), "stability"),
  ];
}

function topicNotices({ parent, children }) {
  const notice = (kind, ...content) => html("p", { class: `notice ${kind}` }, content);
  const others = mergedWith(state.topic);
  const { topics } = shownLevel();
  const share = [state.topic, ...others].reduce((sum, topic) => sum + topics[topic].share, 0);
  const match = describeMatch(state.topic);
  return [
    parent !== null && notice("family", "Part of", topicLink(parent, state.level - 1)),
    children.length > 0 &&
      notice(
        "family",
        "Opens into",
        children.map((child) => topicLink(child, state.level + 1)),
      ),
    isDropped(state.topic) && notice("edit", "Dropped: the edited model will not have this topic."),
    others.length > 0 &&
      notice(
        "edit",
        "Merged with",
        others.map((other) => topicLink(other)),
        span("", `Together they are ${percent(share)} of ${model.shareOf}.`),
        button("link separate", {}, "Separate"),
      ),
    warningsOf(state.topic).map(({ text }) => notice("warning", text)),
    match && notice("match", match),
  ];
}

function drawHeading() {
  const topic = shownTopic();
  byId("naming").hidden = !topic;
  byId("heading").classList.toggle("for-screen-readers", Boolean(topic));
  byId("heading").textContent = topic
    ? `Topic ${state.topic}: ${nameOf(state.topic)}`
    : "All topics";
  render(
    byId("facts"),
    topic ? topicFacts(topic) : "Choose a topic to read, name, merge or drop it.",
  );
  render(byId("notices"), topic && topicNotices(topic));
  if (topic) {
    byId("number").textContent = state.topic;
    byId("name").placeholder = topic.label;
    byId("drop").textContent = isDropped(state.topic) ? "Restore" : "Drop";
  }
  if (draft?.topic !== state.topic || draft.level !== state.level) {
    commitName();
  }
}

export function startHeading() {
  const box = byId("name");
  box.addEventListener("input", () => {
    draft = { level: state.level, topic: state.topic, name: box.value.trim().toWellFormed() };
  });
  box.addEventListener("blur", commitName);
  addEventListener("pagehide", commitName);
  box.addEventListener("keydown", (event) => {
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) {
      event.stopPropagation();
      event.preventDefault();
      const typed = event.key === "Enter" ? draft : null;
      // The focus moves first, so that a dialog can give it back to the button.
      draft = null;
      byId("rename").focus();
      draft = typed;
      commitName();
    }
  });
  byId("rename").addEventListener("click", () => startRenaming(nameOf(state.topic)));
  byId("merge").addEventListener("click", chooseTopicToMerge);
  byId("drop").addEventListener("click", () => toggleDrop(state.topic));
  byId("deselect").addEventListener("click", () => update({ topic: null }));
  onClick(byId("notices"), ".separate", () => separateTopics(state.topic));
  watch(["topic", "work", "search"], drawHeading);
}
