// Edits are the arguments of edit_topics, {names, drop, merge}, and follow its rules.
// Nothing here changes its arguments, so that older edits can be kept for undoing.
import { listed } from "./format.js";

export const NO_EDITS = { names: {}, drop: [], merge: [] };

const ascending = (numbers) => [...new Set(numbers)].sort((a, b) => a - b);

export const countEdits = ({ names, drop, merge }) =>
  Object.keys(names).length + drop.length + merge.length;

export const areSameEdits = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** A topic and those that are merged with it. */
export const membersOf = (edits, topic) =>
  edits.merge.find((members) => members.includes(topic)) ?? [topic];

/** The name that a topic will have once the edits are applied; empty if it will have none. */
export function editedName(edits, topics, topic) {
  const members = membersOf(edits, topic);
  const isRenamed = members.some((member) => member in edits.names);
  const names = members.map((member) => (isRenamed ? edits.names[member] : topics[member].name));
  return [...new Set(names.filter(Boolean))].join(" + ");
}

/** Another topic that will remain and have this name, if there is one. */
export const namesake = (edits, topics, topic, name) =>
  topics
    .keys()
    .filter((other) => !edits.drop.includes(other) && !membersOf(edits, topic).includes(other))
    .find((other) => name && editedName(edits, topics, other) === name);

export function withName(edits, topics, topic, name) {
  const members = membersOf(edits, topic);
  const others = Object.entries(edits.names).filter(([key]) => !members.includes(Number(key)));
  const unnamed = { ...edits, names: Object.fromEntries(others) };
  const isAsFitted = editedName(unnamed, topics, topic) === name;
  return isAsFitted ? unnamed : { ...edits, names: { ...unnamed.names, [topic]: name } };
}

export function withMerge(edits, topic, other) {
  const members = ascending([...membersOf(edits, topic), ...membersOf(edits, other)]);
  const rest = edits.merge.filter(([first]) => !members.includes(first));
  return {
    ...edits,
    drop: edits.drop.filter((dropped) => !members.includes(dropped)),
    merge: [...rest, members].sort(([a], [b]) => a - b),
  };
}

export const withoutMerge = (edits, topic) => ({
  ...edits,
  merge: edits.merge.filter((members) => !members.includes(topic)),
});

export const withDrop = (edits, topic) => ({
  ...withoutMerge(edits, topic),
  drop: ascending([...edits.drop, ...membersOf(edits, topic)]),
});

export const withoutDrop = (edits, topic) => ({
  ...edits,
  drop: edits.drop.filter((dropped) => dropped !== topic),
});

/** Throw an error that says why, if edit_topics would refuse these edits. */
export function checkEdits(edits, topics) {
  const mentions = [...edits.drop, ...edits.merge.flat()];
  const repeated = mentions.find((topic, i) => mentions.indexOf(topic) < i);
  if (repeated !== undefined) {
    throw new Error(`Topic ${repeated} appears more than once in drop and merge.`);
  }
  const kept = [...topics.keys()].filter((topic) => !edits.drop.includes(topic));
  if (edits.drop.length > 0 && kept.every((topic) => topics[topic].dead)) {
    throw new Error("At least one topic that is in use must remain.");
  }
  const firsts = kept.filter((topic) => membersOf(edits, topic)[0] === topic);
  for (const [name, holders] of Map.groupBy(firsts, (topic) => editedName(edits, topics, topic))) {
    if (name && holders.length > 1) {
      throw new Error(`Topics ${listed(holders)} would share the name “${name}”. Rename one.`);
    }
  }
}

/** Edits from any JSON that edit_topics takes, where topics may go by their names. */
export function parseEdits(given, topics) {
  const isObject = given?.constructor === Object;
  if (!isObject || Object.keys(given).some((key) => !Object.hasOwn(NO_EDITS, key))) {
    throw new Error("It must hold an object whose only keys are names, drop and merge.");
  }
  const number = (topic) => {
    const named = topics.findIndex(({ name }) => name && name === topic);
    if (named < 0 && !(/^\d+$/.test(topic) && Number(topic) < topics.length)) {
      throw new Error(`This model has no topic ${JSON.stringify(topic)}.`);
    }
    return named < 0 ? Number(topic) : named;
  };
  const isMask = (some) =>
    some.length === topics.length && some.every((flag) => typeof flag === "boolean");
  const numbers = (some) =>
    ascending(isMask(some) ? [...some.keys()].filter((i) => some[i]) : some.map(number));

  const names = given.names ?? {};
  const isList = Array.isArray(names);
  if (typeof names !== "object" || (isList && names.length !== topics.length)) {
    throw new Error("The names must be given by topic, or as a list with one for each topic.");
  }
  const entries = Object.entries(names).map(([key, name]) => [isList ? key : number(key), name]);
  if (entries.some(([, name]) => typeof name !== "string")) {
    throw new Error("Every name must be a string.");
  }
  const merge = [given.merge ?? []].flat();
  const edits = {
    names: Object.fromEntries(entries.filter(([topic, name]) => name || topics[topic].name)),
    drop: numbers([given.drop ?? []].flat()),
    merge: (merge.some(Array.isArray) ? merge : [merge])
      .map((members) => numbers([members].flat()))
      .filter((members) => members.length > 1)
      .sort(([a], [b]) => a - b),
  };
  checkEdits(edits, topics);
  return edits;
}

export function editsAsJson(edits, topics) {
  let { names } = edits;
  // JSON's keys are strings, and edit_topics would take the key "7" for a topic named "7".
  if (topics.some(({ name }) => /^\d+$/.test(name) && name in names)) {
    names = topics.map((_, topic) =>
      membersOf(edits, topic)[0] === topic ? editedName(edits, topics, topic) : "",
    );
  }
  const lines = [
    `"names": ${JSON.stringify(names, null, 2).replaceAll("\n", "\n  ")}`,
    `"drop": ${JSON.stringify(edits.drop)}`,
    `"merge": ${JSON.stringify(edits.merge)}`,
  ];
  return `{\n  ${lines.join(",\n  ")}\n}\n`;
}
