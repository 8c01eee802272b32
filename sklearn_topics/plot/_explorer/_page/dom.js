// Building elements. Strings only ever become text nodes or attribute values, never markup.

export const byId = (id) => document.getElementById(id);

function setAttribute(node, name, value) {
  if (name === "style") {
    // The page's security policy forbids style attributes, but not this.
    node.style.cssText = value;
  } else if (value !== undefined) {
    node.setAttribute(name, value);
  }
}

/** Children may be nested in arrays, and those that are false, null or empty are left out. */
const flatten = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function populate(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    setAttribute(node, name, value);
  }
  node.append(...flatten(children));
  return node;
}

export const html = (tag, attributes = {}, ...children) =>
  populate(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  populate(document.createElementNS(byId("map").namespaceURI, tag), attributes, children);

export const span = (className, ...children) => html("span", { class: className }, children);

export const button = (className, attributes, ...children) =>
  html("button", { type: "button", class: className, ...attributes }, children);

export const bar = (className, fraction) =>
  html("span", { class: `bar ${className}`, style: `width: ${100 * fraction}%` });

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) {
    return;
  }
  if (old.nodeName !== fresh.nodeName || old.nodeType !== Node.ELEMENT_NODE) {
    old.replaceWith(fresh);
    return;
  }
  for (const name of old.getAttributeNames().filter((name) => !fresh.hasAttribute(name))) {
    old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) {
      setAttribute(old, name, value);
    }
  }
  render(old, [...fresh.childNodes]);
}

/**
 * Give a container these children, reusing its elements. Replacing them would lose the focus, the
 * scroll position and any click in progress. Listeners therefore belong on the container.
 */
export function render(container, ...children) {
  const old = [...container.childNodes];
  const fresh = flatten(children).map((child) => (child instanceof Node ? child : new Text(child)));
  for (const node of old.slice(fresh.length)) {
    node.remove();
  }
  fresh.forEach((node, i) => {
    if (i < old.length) {
      patch(old[i], node);
    } else {
      container.append(node);
    }
  });
}

/** Call a function with the data attributes of any clicked element that matches a selector. */
export function onClick(container, selector, handle) {
  container.addEventListener("click", (event) => {
    const target = event.target.closest(selector);
    if (target) {
      // Once it is redrawn, the element may stand for something that an outer listener handles.
      event.stopPropagation();
      handle({ ...target.dataset });
    }
  });
}

/** Run a change. If it removes or hides the focused element, focus the region that held it. */
export function keepingFocus(change) {
  const candidates = [document.activeElement];
  for (let node = candidates[0]?.parentElement; node; node = node.parentElement) {
    if (node.hasAttribute("tabindex")) {
      candidates.push(node);
    }
  }
  change();
  const isShown = (node) => node?.isConnected && !node.closest("[hidden]");
  if (!isShown(candidates[0])) {
    candidates.find(isShown)?.focus({ preventScroll: true });
  }
}

/** Let the arrow keys, Home and End move the focus among a container's items. */
export function moveWithArrows(container, selector, onMove) {
  container.addEventListener("keydown", (event) => {
    const items = [...container.querySelectorAll(selector)];
    const at = items.indexOf(event.target);
    const moves = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1 };
    const to = { ...moves, Home: 0, End: items.length - 1 }[event.key];
    // With Alt or Command, the arrows go back and forward.
    if (at < 0 || to === undefined || event.defaultPrevented || event.altKey || event.metaKey) {
      return;
    }
    event.preventDefault();
    const next = items[to] ?? event.target;
    for (const item of items) {
      item.tabIndex = item === next ? 0 : -1;
    }
    // Left to itself, the browser would jump to put the item in the middle.
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest" });
    onMove?.(next);
  });
}

export function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
}
