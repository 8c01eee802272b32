// The heading of the selected topic, where it is renamed, and the export of names.
import { byId, html, percent, span } from "./dom.js";
import { model, nameOf, state, update, watch } from "./state.js";

let exportedNames = state.names;

function drawHeading() {
  const topic = model.topics[state.topic];
  byId("overview").hidden = Boolean(topic);
  byId("selection").hidden = !topic;
  if (topic) {
    byId("number").textContent = state.topic;
    byId("name").value = state.names[state.topic];
    byId("name").placeholder = topic.label;
    const fact = (value, text) => span("fact", html("b", {}, value), ` ${text}`);
    byId("facts").replaceChildren(
      fact(percent(topic.share), "of the corpus"),
      fact(topic.coherence.toFixed(2), "coherence"),
    );
    if (topic.junk) {
      const warning = topic.dead ? "No document uses this topic" : `Perhaps junk: ${topic.junk}`;
      byId("facts").append(span("flag", warning));
    }
  }
}

function exportNames() {
  const named = state.names.map((name, topic) => [topic, name]).filter(([, name]) => name);
  const text = JSON.stringify({ names: Object.fromEntries(named) }, null, 2);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  html("a", { href, download: "topic_names.json" }).click();
  exportedNames = state.names;
  byId("exported-names").textContent = text;
  byId("exported").showModal();
}

export function startNames() {
  const box = byId("name");
  box.addEventListener("input", () => {
    update({ names: state.names.with(state.topic, box.value.trim()) });
  });
  box.addEventListener("keydown", (event) => {
    if ((event.key === "Enter" || event.key === "Escape") && !event.isComposing) {
      event.stopPropagation();
      event.preventDefault();
      byId("rename").focus();
    }
  });
  byId("rename").addEventListener("click", () => {
    box.value = nameOf(state.topic);
    box.focus();
    box.select();
  });
  byId("deselect").addEventListener("click", () => update({ topic: null }));
  byId("export").addEventListener("click", exportNames);
  byId("close").addEventListener("click", () => byId("exported").close());
  // Names live only in the open page, so the browser asks before it drops new ones.
  window.addEventListener("beforeunload", (event) => {
    if (state.names.some((name, topic) => name !== exportedNames[topic])) {
      event.preventDefault();
    }
  });
  watch(["topic"], drawHeading);
}
