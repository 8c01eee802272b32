// The map: a circle for each topic, sized by its share of the corpus or of one word.
import { byId, html, largest, moveWithArrows, percent, setTabStop, span, svg } from "./dom.js";
import { model, nameOf, selectTopicOf, state, topicsOfWord, update, watch } from "./state.js";

const MAP_SCALE = 244;
// Roughly, a character's width over the font size.
const CHARACTER_WIDTH = 0.55;
const MIN_FONT_SIZE = 9;
const MAX_FONT_SIZE = 13;

function bubble(topic, number) {
  return svg(
    "g",
    {
      class: "bubble",
      role: "button",
      "data-topic": number,
      transform: `translate(${MAP_SCALE * topic.x} ${-MAP_SCALE * topic.y})`,
    },
    svg("title"),
    svg("circle", { class: "disc" }),
    svg("circle", { class: "outline", r: MAP_SCALE * topic.radius }),
    svg("text", { class: "bubble-number" }),
    svg("text", { class: "bubble-name" }),
  );
}

function labelBubble(node, number, pixel) {
  const radius = MAP_SCALE * model.topics[number].radius;
  const [title, , , numberText, nameText] = node.children;
  title.textContent = `${number}: ${nameOf(number)} (${percent(model.topics[number].share)})`;
  const whole = [...(state.names[number] || model.topics[number].label.split(",")[0])];
  // A name of n characters fits at a font size of room / n.
  const room = (1.6 * radius) / CHARACTER_WIDTH;
  const longest = Math.floor(room / (MIN_FONT_SIZE * pixel));
  const name = whole.length > longest ? [...whole.slice(0, longest - 1), "…"] : whole;
  const nameSize = Math.min(MAX_FONT_SIZE * pixel, 0.6 * radius, room / name.length);
  const named = longest >= 5;
  nameText.textContent = named ? name.join("") : "";
  nameText.setAttribute("font-size", nameSize);
  nameText.setAttribute("y", 0.5 * nameSize);
  numberText.setAttribute(
    "font-size",
    named ? nameSize : Math.min(MAX_FONT_SIZE * pixel, 1.1 * radius),
  );
  // On a crowded map, a number too small to read is only noise.
  numberText.textContent = radius >= 5 * pixel ? number : "";
  numberText.setAttribute("y", named ? -0.6 * nameSize : 0);
}

function labelBubbles(bubbles) {
  // Type keeps its size on the screen, however large the map is drawn.
  const pixel = 1 / (byId("map").getScreenCTM()?.a || 1);
  bubbles.forEach((node, number) => {
    labelBubble(node, number, pixel);
  });
}

function sizeBubbles(bubbles) {
  const word = state.hoveredWord ?? state.word;
  const shares = word === null ? null : topicsOfWord(word);
  const largestShare = shares && largest([...shares.values()]);
  const largestRadius = largest(model.topics.map((topic) => topic.radius));
  bubbles.forEach((node, number) => {
    const radius = shares
      ? largestRadius * Math.sqrt((shares.get(number) ?? 0) / largestShare)
      : model.topics[number].radius;
    node.querySelector(".disc").setAttribute("r", MAP_SCALE * radius);
    node.classList.toggle("faded", radius === 0);
  });
  byId("map").classList.toggle("of-word", word !== null);
  byId("map-note").textContent = shares
    ? `Area is each topic’s share of “${model.words[word]}”.`
    : "Area is share of the corpus. Similar topics lie close.";
}

function markSelection(bubbles) {
  const similar = model.topics[state.topic]?.similar ?? [];
  bubbles.forEach((node, number) => {
    node.setAttribute("aria-pressed", number === state.topic);
    node.classList.toggle("akin", similar.includes(number));
  });
  setTabStop(bubbles, bubbles[state.topic]);
  const chip = (other) =>
    html(
      "button",
      { type: "button", class: "chip", "data-topic": other },
      span("badge", other),
      span("chip-name", nameOf(other)),
    );
  const caption = similar.length ? [span("note", "Most similar, ringed on the map")] : [];
  byId("similar").replaceChildren(...caption, ...similar.map(chip));
}

export function startMap() {
  const map = byId("map");
  const bubbles = model.topics.map(bubble);
  map.append(...bubbles);
  map.addEventListener("click", (event) => {
    if (event.target === map) {
      update({ topic: null });
    }
  });
  map.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      selectTopicOf(event.target);
    }
  });
  moveWithArrows(map, "[data-topic]", selectTopicOf);
  watch(["names"], () => labelBubbles(bubbles));
  new ResizeObserver(() => labelBubbles(bubbles)).observe(map);
  watch(["word", "hoveredWord"], () => sizeBubbles(bubbles));
  watch(["topic"], () => markSelection(bubbles));
}
