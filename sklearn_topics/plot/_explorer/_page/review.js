// The tab that lists the edits, and exports and imports them.
import { announce, ask } from "./dialog.js";
import { button, byId, download, html, onClick, render, span } from "./dom.js";
import { areSameEdits, countEdits, editsAsJson, NO_EDITS, parseEdits } from "./edits.js";
import { separateTopics, toggleDrop } from "./heading.js";
import { topicLink } from "./labels.js";
import { model, shownLevel, state, watch } from "./state.js";
import { applyEdits, editsAt, editsInFile, unsavedLevels } from "./work.js";

const isFinestLevel = () => state.level === model.levels.length - 1;

const fileName = () => `topic_edits${isFinestLevel() ? "" : `_level_${state.level}`}.json`;

/** Whether every topic keeps one parent and every parent a child, as edit_topics asks of a tree. */
function keepsTreeWhole({ drop, merge }) {
  const parents = shownLevel().topics.map(({ parent }) => parent);
  return (
    merge.every((members) => members.every((topic) => parents[topic] === parents[members[0]])) &&
    new Set(parents.filter((_, topic) => !drop.includes(topic))).size === new Set(parents).size
  );
}

function removeName(topic) {
  const { [topic]: _, ...names } = editsAt().names;
  applyEdits({ ...editsAt(), names }, `Removed the name of topic ${topic}`);
}

const REVERSALS = { Renamed: removeName, Merged: separateTopics, Dropped: toggleDrop };

function editRow(kind, members, reversal, detail) {
  return html(
    "div",
    { class: "edit-row" },
    span("flag edit", kind),
    span(
      "edit-topics",
      members.map((topic) => topicLink(topic)),
      detail && span("note", detail),
    ),
    button("link", { "data-reverse": kind, "data-first": members[0] }, reversal),
  );
}

function drawEdits() {
  const [edits, { topics }] = [editsAt(), shownLevel()];
  const was = (topic) => `was ${topics[topic].name || topics[topic].label}`;
  const rows = [
    Object.keys(edits.names).map((key) => editRow("Renamed", [Number(key)], "Remove", was(key))),
    edits.merge.map((members) => editRow("Merged", members, "Separate")),
    edits.drop.map((topic) => editRow("Dropped", [topic], "Restore")),
  ].flat();
  const hint = html("p", {}, "None yet. Choose a topic, then rename, merge or drop it.");
  render(byId("edits"), rows.length > 0 ? rows : hint);
  byId("edits-note").textContent = unsavedLevels.has(state.level)
    ? "This browser refuses to store them. Export them before you close the page."
    : "This browser keeps them for this model. Export them for Python or for someone else.";
  byId("revert").hidden = countEdits(editsInFile()) === 0 || areSameEdits(edits, editsInFile());
  byId("reset").hidden = rows.length === 0;
  const target =
    isFinestLevel() && keepsTreeWhole(edits) ? "model" : `model.levels_[${state.level}]`;
  byId("recipe").textContent = [
    `with open("${fileName()}", encoding="utf-8") as file:`,
    `    edited = edit_topics(${target}, **json.load(file))`,
  ].join("\n");
  byId("exported").textContent = editsAsJson(edits, topics);
}

function exportEdits() {
  download(fileName(), "application/json", editsAsJson(editsAt(), shownLevel().topics));
  unsavedLevels.delete(state.level);
  announce(`Exported ${fileName()}.`);
}

async function importEdits({ target }) {
  const [file] = target.files;
  try {
    const edits = parseEdits(JSON.parse(await file.text()), shownLevel().topics);
    applyEdits(edits, `Imported ${file.name}`);
  } catch (error) {
    const reason = error instanceof SyntaxError ? "It is not a JSON file." : error.message;
    ask(`${file.name} was not imported`, `${reason} Your edits are unchanged.`);
  }
  // Otherwise choosing the same file again would not count as a change.
  target.value = "";
}

export function startReview() {
  onClick(byId("edits"), "[data-reverse]", ({ reverse, first }) =>
    REVERSALS[reverse](Number(first)),
  );
  byId("export").addEventListener("click", exportEdits);
  byId("import").addEventListener("click", () => byId("import-file").click());
  byId("import-file").addEventListener("change", importEdits);
  byId("revert").addEventListener("click", () =>
    applyEdits(editsInFile(), "Used this file’s edits"),
  );
  byId("reset").addEventListener("click", () => applyEdits(NO_EDITS, "Removed all edits"));
  watch(["topic", "work"], drawEdits, ["edits"]);
}
