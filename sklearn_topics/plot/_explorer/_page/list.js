// The sortable list of topics. Once a word is chosen, it holds only the topics that use it.
import { bar, byId, html, largest, moveWithArrows, percent, setTabStop, span } from "./dom.js";
import { model, nameOf, selectTopicOf, state, topicsOfWord, update, watch } from "./state.js";

const collator = new Intl.Collator(undefined, { numeric: true });

function topicRow(number, share, largestShare) {
  const { coherence, junk } = model.topics[number];
  const flags = junk ? [span("flag", junk)] : [];
  return html(
    "button",
    { type: "button", class: "topic", "data-topic": number },
    span("badge", number),
    span("topic-name"),
    span("topic-words note", ...flags, span("others")),
    span("figure share", percent(share), span("track", bar("within", share / largestShare))),
    span("figure note coherence", coherence.toFixed(2)),
  );
}

function drawList() {
  const shares =
    state.word === null
      ? new Map(model.topics.map((topic, number) => [number, topic.share]))
      : topicsOfWord(state.word);
  const compare = {
    number: (a, b) => a - b,
    name: (a, b) => collator.compare(nameOf(a), nameOf(b)),
    share: (a, b) => shares.get(a) - shares.get(b),
    coherence: (a, b) => model.topics[a].coherence - model.topics[b].coherence,
  }[state.sort.key];
  const order = [...shares.keys()].sort(state.sort.descending ? (a, b) => compare(b, a) : compare);
  const largestShare = largest([...shares.values()]);
  byId("topics").replaceChildren(...order.map((t) => topicRow(t, shares.get(t), largestShare)));
  byId("topics").classList.toggle("of-word", state.word !== null);
  byId("topics").scrollTop = 0;

  byId("filter").hidden = state.word === null;
  byId("filter-text").textContent =
    state.word === null ? "" : `Topics’ shares of “${model.words[state.word]}”`;
  for (const sorter of byId("sorters").children) {
    const active = sorter.dataset.sort === state.sort.key;
    sorter.setAttribute("aria-pressed", active);
    sorter.classList.toggle("descending", active && state.sort.descending);
  }
}

function nameRows() {
  for (const row of byId("topics").children) {
    const number = Number(row.dataset.topic);
    const inName = nameOf(number).split(", ");
    const others = model.topics[number].summary.filter((word) => !inName.includes(word));
    row.querySelector(".topic-name").textContent = nameOf(number);
    row.querySelector(".others").textContent = others.join(", ");
  }
}

function markSelectedRow() {
  const list = byId("topics");
  const rows = [...list.children];
  for (const row of rows) {
    row.setAttribute("aria-pressed", Number(row.dataset.topic) === state.topic);
  }
  const selected = rows.find((row) => Number(row.dataset.topic) === state.topic);
  setTabStop(rows, selected);
  if (selected) {
    // scrollIntoView would also scroll the notebook around the page.
    const lowest = selected.offsetTop + selected.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), selected.offsetTop);
  }
}

export function startList() {
  for (const sorter of byId("sorters").children) {
    sorter.addEventListener("click", () => {
      const key = sorter.dataset.sort;
      const descending =
        key === state.sort.key ? !state.sort.descending : key === "share" || key === "coherence";
      update({ sort: { key, descending } });
    });
  }
  byId("clear-word").addEventListener("click", () => update({ word: null }));
  moveWithArrows(byId("topics"), "[data-topic]", selectTopicOf);
  watch(["sort", "word"], drawList);
  watch(["sort", "word", "names"], nameRows);
  watch(["sort", "word", "topic"], markSelectedRow);
}
