// Questions to the reader, and brief reports of what was done.
import { button, byId } from "./dom.js";

const TOAST_MILLISECONDS = 4000;

let toastTimer;

export function announce(message) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), TOAST_MILLISECONDS);
}

/** Show a dialog with a button for each key of answers, whose value is what that button does. */
export function ask(title, body, answers = { Close: null }) {
  const buttons = Object.entries(answers).map(([text, act], i) => {
    const node = button(i === 0 ? "control primary" : "control", {}, text);
    node.addEventListener("click", () => {
      byId("dialog").close();
      act?.();
    });
    return node;
  });
  byId("dialog-title").textContent = title;
  byId("dialog-body").replaceChildren(body);
  byId("dialog-answers").replaceChildren(...buttons);
  byId("dialog").showModal();
}
