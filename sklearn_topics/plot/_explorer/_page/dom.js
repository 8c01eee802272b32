// Building elements. Strings only ever become text nodes or attribute values, never markup.

export const byId = (id) => document.getElementById(id);

function populate(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") {
      // The page's security policy forbids style attributes, but not this.
      node.style.cssText = value;
    } else {
      node.setAttribute(name, value);
    }
  }
  node.append(...children);
  return node;
}

export const html = (tag, attributes = {}, ...children) =>
  populate(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  populate(document.createElementNS(byId("map").namespaceURI, tag), attributes, children);

export const span = (className, ...children) => html("span", { class: className }, ...children);

export const bar = (className, fraction) =>
  html("span", { class: `bar ${className}`, style: `width: ${100 * fraction}%` });

export const largest = (values) => values.reduce((a, b) => Math.max(a, b), Number.MIN_VALUE);

export const percent = (fraction) => `${(100 * fraction).toFixed(fraction < 0.9995 ? 1 : 0)}%`;

const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const smallNumbers = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
export const amount = (value) => (Math.abs(value) < 10 ? smallNumbers : wholeNumbers).format(value);

export const counted = (count, noun) => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Make one of a group of items its only stop for the Tab key. */
export function setTabStop(items, stop = items[0]) {
  for (const item of items) {
    item.tabIndex = item === stop ? 0 : -1;
  }
}

/** Let the arrow keys, Home and End move the focus among a container's items. */
export function moveWithArrows(container, selector, onMove) {
  container.addEventListener("keydown", (event) => {
    const items = [...container.querySelectorAll(selector)];
    const at = items.indexOf(event.target);
    const moves = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1 };
    const next = items[{ ...moves, Home: 0, End: items.length - 1 }[event.key]];
    if (next) {
      event.preventDefault();
      setTabStop(items, next);
      next.focus();
      onMove?.(next);
    }
  });
}
