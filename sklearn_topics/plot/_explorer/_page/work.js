// The reader's edits and their history, kept in the browser under a fingerprint of the model.
import { announce, ask } from "./dialog.js";
import { byId } from "./dom.js";
import { areSameEdits, checkEdits, editedName } from "./edits.js";
import { model, state, update, watch } from "./state.js";
import { readStored, writeStored } from "./storage.js";

// Each step is a full copy of the edits, and all pages of one origin share 5 MB of storage.
const MAX_UNDO_STEPS = 50;

/** The levels whose latest edits are neither in storage nor exported. */
export const unsavedLevels = new Set();

export const editsAt = (level = state.level) => state.work[level].edits;

/** The edits that the page was saved with. */
export const editsInFile = (level = state.level) => model.levels[level].edits;

export const givenName = (topic, level = state.level) =>
  editedName(editsAt(level), model.levels[level].topics, topic);

export const nameOf = (topic, level = state.level) =>
  givenName(topic, level) || model.levels[level].topics[topic].label;

const storedWork = (level) =>
  readStored(model.levels[level].storageKey) ?? { edits: editsInFile(level), undo: [], redo: [] };

function keepWork(work, message, level) {
  if (writeStored(model.levels[level].storageKey, work)) {
    unsavedLevels.delete(level);
  } else {
    unsavedLevels.add(level);
  }
  update({ work: state.work.with(level, work) });
  announce(unsavedLevels.has(level) ? `${message} Export your edits to keep them.` : message);
}

/** Make these the edits, unless edit_topics would refuse them. The action says what changed. */
export function applyEdits(edits, action, level = state.level) {
  const work = state.work[level];
  try {
    checkEdits(edits, model.levels[level].topics);
  } catch (error) {
    ask("That edit is not possible", error.message);
    return;
  }
  if (!areSameEdits(edits, work.edits)) {
    const undo = [...work.undo, { edits: work.edits, action }].slice(-MAX_UNDO_STEPS);
    keepWork({ edits, undo, redo: [] }, `${action}.`, level);
  }
}

/** Take a step in the direction "undo" or "redo". */
export function stepThroughHistory(direction) {
  const work = state.work[state.level];
  const step = work[direction].at(-1);
  if (step) {
    const [opposite, done] = direction === "undo" ? ["redo", "Undone"] : ["undo", "Redone"];
    const moved = {
      edits: step.edits,
      [direction]: work[direction].slice(0, -1),
      [opposite]: [...work[opposite], { edits: work.edits, action: step.action }],
    };
    keepWork(moved, `${done}: ${step.action}.`, state.level);
  }
}

export function startWork() {
  state.work = model.levels.map((_, level) => storedWork(level));
  // Another page of the same model has saved edits, which ours would otherwise overwrite.
  addEventListener("storage", ({ key, newValue }) => {
    const level = model.levels.findIndex(({ storageKey }) => storageKey === key);
    if (level >= 0 && newValue) {
      update({ work: state.work.with(level, storedWork(level)) });
    }
  });
  addEventListener("beforeunload", (event) => {
    if (unsavedLevels.size > 0) {
      event.preventDefault();
    }
  });
  for (const direction of ["undo", "redo"]) {
    byId(direction).addEventListener("click", () => stepThroughHistory(direction));
    // A button that is really disabled would drop the focus.
    watch(["work"], () => {
      byId(direction).ariaDisabled = state.work[state.level][direction].length === 0;
    });
  }
}
