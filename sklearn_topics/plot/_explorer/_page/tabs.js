// The tabs, each of which shows the panels that name it.
import { button, byId, moveWithArrows, onClick, render, span } from "./dom.js";
import { countEdits } from "./edits.js";
import { model, state, update, watch } from "./state.js";
import { editsAt } from "./work.js";

export const TABS = new Map(
  [
    ["overview", "Overview"],
    model.breakdowns.groups && ["groups", "Groups"],
    model.breakdowns.time && ["time", "Time"],
    ["table", "Table"],
    ["edits", "Edits"],
  ].filter(Boolean),
);

function tabButton([tab, text]) {
  const isOpen = tab === state.tab;
  const nEdits = tab === "edits" ? countEdits(editsAt()) : 0;
  return button(
    "tab",
    {
      id: `tab-${tab}`,
      role: "tab",
      "aria-selected": isOpen,
      "aria-controls": "view",
      tabindex: isOpen ? 0 : -1,
      "data-tab": tab,
    },
    text,
    nEdits > 0 && span("badge", nEdits),
  );
}

function drawTabs() {
  render(byId("tabs"), [...TABS].map(tabButton));
  byId("view").setAttribute("aria-labelledby", `tab-${state.tab}`);
  for (const panels of byId("view").children) {
    panels.hidden = !panels.dataset.tabs.split(" ").includes(state.tab);
  }
}

export function startTabs() {
  onClick(byId("tabs"), "[data-tab]", update);
  moveWithArrows(byId("tabs"), "[data-tab]", (tab) => tab.click());
  watch(["tab", "work"], drawTabs);
}
