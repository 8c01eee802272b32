// The map, with a circle for each topic, and the list of the selected topic's nearest topics.
import { bar, button, byId, html, moveWithArrows, onClick, render, span, svg } from "./dom.js";
import { fixed, largest, percent } from "./format.js";
import { mergeTopics } from "./heading.js";
import { isDropped, mergedWith, topicLink } from "./labels.js";
import { quotedWords, searchMatches } from "./matching.js";
import {
  model,
  selectTopic,
  shownLevel,
  shownTopic,
  state,
  topicsOfWord,
  update,
  watch,
} from "./state.js";
import { editsAt, givenName, nameOf } from "./work.js";

// Topics lie between -1 and 1, which is this many units of the drawing; its margin ends at the edge.
const MAP_SCALE = 244;
const MAP_EDGE = 1.06;
// Roughly, a character's width over the font size. Chinese and Japanese ones are square.
const CHARACTER_WIDTH = 0.56;
const SQUARE_CHARACTER = /[\u2e80-\ud7af]/;
const MIN_FONT_SIZE = 9;
const MAX_FONT_SIZE = 13;

const centreOf = ({ x, y }) => `${MAP_SCALE * x} ${-MAP_SCALE * y}`;

/** The topic's number and as much of its name as fits, given the size of a pixel on the map. */
function bubbleLabels(topic, radius, pixel) {
  const whole = [...(givenName(topic) || nameOf(topic).split(",")[0])];
  // A name of n characters fits at a font size of room / n.
  const room = (1.7 * radius) / (SQUARE_CHARACTER.test(whole[0]) ? 1 : CHARACTER_WIDTH);
  const longest = Math.floor(room / (MIN_FONT_SIZE * pixel));
  if (longest < Math.min(5, whole.length) || radius < 15 * pixel) {
    const size = Math.min(MAX_FONT_SIZE * pixel, 1.1 * radius);
    // On a crowded map, a number too small to read is only noise.
    return radius >= 5 * pixel && svg("text", { class: "bubble-number", "font-size": size }, topic);
  }
  const name = whole.length > longest ? [...whole.slice(0, longest - 1), "…"] : whole;
  const size = Math.min(MAX_FONT_SIZE * pixel, 0.6 * radius, room / name.length);
  return [
    svg("text", { class: "bubble-number", "font-size": size, y: -0.6 * size }, topic),
    svg("text", { "font-size": size, y: 0.5 * size }, name.join("")),
  ];
}

/** The words that size the circles, and the topics' shares of them. */
function mappedWords() {
  return state.hoveredWord === null
    ? (searchMatches() ?? { words: [] })
    : { words: [state.hoveredWord], shares: topicsOfWord(state.hoveredWord) };
}

function mapNote(words) {
  if (words.length === 0) {
    const close = model.signed ? "Axes with similar positive ends" : "Similar topics";
    return `Area is the share of ${model.shareOf}. ${close} lie close.`;
  }
  const sides = model.signed ? " Blue is the positive side, orange the negative." : "";
  return `Area is the share of ${quotedWords(words)}.${sides}`;
}

/** The radius for a share of 1 at which no circle leaves the map, or outgrows the largest topic. */
function radiusScale(shares) {
  const { topics } = shownLevel();
  const largestRadius = largest(topics.map(({ radius }) => radius));
  const room = ({ x, y }) => Math.min(largestRadius, MAP_EDGE - Math.max(Math.abs(x), Math.abs(y)));
  const needs = [...shares].map(
    ([topic, share]) => Math.sqrt(Math.abs(share)) / room(topics[topic]),
  );
  return 1 / largest(needs);
}

function drawMap() {
  const { topics } = shownLevel();
  const { words, shares } = mappedWords();
  const scale = words.length > 0 && radiusScale(shares);
  const nearest = shownTopic()?.neighbours.map(({ topic }) => topic) ?? [];
  // Type keeps its size on the screen, however large the map is drawn.
  const pixel = 1 / (byId("map").getScreenCTM()?.a || 1);

  const bubble = (topic, number) => {
    const share = words.length > 0 ? (shares.get(number) ?? 0) : topic.share;
    const radius = words.length > 0 ? scale * Math.sqrt(Math.abs(share)) : topic.radius;
    const classes = {
      bubble: true,
      near: nearest.includes(number),
      merged: mergedWith(number).length > 0,
      faded: radius === 0 || isDropped(number),
      "far-side": share < 0,
    };
    return svg(
      "g",
      {
        class: Object.keys(classes)
          .filter((name) => classes[name])
          .join(" "),
        role: "button",
        "aria-pressed": number === state.topic,
        tabindex: number === (state.topic ?? 0) ? 0 : -1,
        "data-topic": number,
        transform: `translate(${centreOf(topic)})`,
      },
      svg("title", {}, `${number}: ${nameOf(number)} (${percent(share)})`),
      svg("circle", { class: "disc", r: MAP_SCALE * radius }),
      svg("circle", { class: "outline", r: MAP_SCALE * topic.radius }),
      bubbleLabels(number, MAP_SCALE * topic.radius, pixel),
    );
  };
  const links = editsAt().merge.map(
    (members) => `M${members.map((t) => centreOf(topics[t])).join("L")}`,
  );
  render(byId("map"), svg("path", { class: "merges", d: links.join("") }), topics.map(bubble));
  byId("map").classList.toggle("of-word", words.length > 0);
  byId("map-note").textContent = mapNote(words);
}

function neighbourRow({ topic, similarity, duplicate }) {
  const isMerged = mergedWith(state.topic).includes(topic);
  const merge = { "data-merge": topic, "aria-label": `Merge with topic ${topic}` };
  return html(
    "div",
    { class: "neighbour" },
    span("neighbour-name", topicLink(topic), duplicate && span("flag", "near-duplicate")),
    span("track", bar("within", similarity)),
    span("figure", fixed(similarity)),
    isMerged ? span("note figure", "merged") : button("link figure", merge, "Merge"),
  );
}

function drawNeighbours() {
  const neighbours = shownTopic()?.neighbours ?? [];
  const note = "Ringed on the map. Similarity of words runs from 0 to 1.";
  render(
    byId("neighbours"),
    neighbours.length > 0 && [html("h3", {}, "Nearest topics"), html("p", { class: "note" }, note)],
    neighbours.map(neighbourRow),
  );
}

export function startMap() {
  const map = byId("map");
  map.addEventListener("click", (event) => {
    if (event.target === map) {
      update({ topic: null });
    }
  });
  map.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      selectTopic(event.target.dataset);
    }
  });
  moveWithArrows(map, "[data-topic]", (bubble) => selectTopic(bubble.dataset));
  onClick(byId("neighbours"), "[data-merge]", ({ merge }) =>
    mergeTopics(state.topic, Number(merge)),
  );
  watch(["topic", "work"], drawNeighbours, ["overview"]);
  watch(["topic", "work", "search", "hoveredWord"], drawMap, ["overview"]);
  new ResizeObserver(drawMap).observe(map);
}
