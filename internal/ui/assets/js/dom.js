// Builds elements, and brings the page in line with newly built ones. Strings only ever become text.

const svgTags = new Set(["svg", "g", "path", "line", "circle", "rect", "text"]);
const hidden = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const handlersOf = new WeakMap();

/** Spells out what a browser would act on or hide, such as the marks that reorder text. */
export function clean(text) {
  const spell = (mark) => (mark === "\n" ? "\\n" : `\\u${mark.codePointAt(0).toString(16).padStart(4, "0")}`);
  return String(text).replace(hidden, spell);
}

/** h("a.quiet", {href}, "text") makes an element. Attributes and children that are null or false are left out. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = svgTags.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) set(node, name, value);
  for (const child of children.flat(Infinity)) {
    if (child == null || child === false || child === "") continue;
    node.append(child instanceof Node ? child : clean(child));
  }
  return node;
}

function set(node, name, value) {
  if (value == null) return;
  if (name.startsWith("on")) {
    node[name] = value;
    handlersOf.set(node, [...(handlersOf.get(node) ?? []), name]);
  } else if (name.startsWith("--")) {
    node.style.setProperty(name, value);
  } else if (name.startsWith("aria-") || typeof value !== "boolean") {
    node.setAttribute(name, name === "title" ? clean(value) : value);
  } else if (value) {
    node.setAttribute(name, "");
  }
}

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

/** Gives parent these children, keeping the nodes that it can, so that focus, selection and scrolling survive. */
export function patch(parent, children) {
  const spare = Map.groupBy(parent.childNodes, keyOf);
  const kept = children.map((child) => {
    const old = spare.get(keyOf(child))?.shift();
    return old ? update(old, child) : child;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of kept) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function update(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    // The Content-Security-Policy refuses the attribute, but not the property.
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of handlersOf.get(old) ?? []) old[name] = null;
  for (const name of handlersOf.get(fresh) ?? []) old[name] = fresh[name];
  handlersOf.set(old, handlersOf.get(fresh));
  if (old instanceof HTMLInputElement && old.value !== fresh.value) old.value = fresh.value;
  patch(old, [...fresh.childNodes]);
  return old;
}
