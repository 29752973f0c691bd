// Draws nodes as a picture that is also an ARIA tree.
//
// A node is {key, state, name, kind, lines, why, aside, cut, beside, object, address, children}. With cut, the link
// to it is broken. Lines are {text, state}. With group, it folds, and children is a function,
// called only while it is open.

import { h } from "./dom.js";
import { icon, mark } from "./icons.js";
import { explainAddress } from "./parts.js";
import { go, here, idOf, param, redraw } from "./state.js";

let focusedKey = "";

const openKeys = () => param("open").split(" ").filter(Boolean);

function toggle(key) {
  const keys = new Set(openKeys());
  if (!keys.delete(key)) keys.add(key);
  go(here({ open: [...keys].join(" ") }), { replace: true });
}

export function tree(label, nodes) {
  const open = new Set(openKeys());
  const root = h("ul.tree", { role: "tree", "aria-label": label, onkeydown: move }, nodes.map((node) => item(node, 1, open)));
  const items = itemsOf(root);
  (items.find((one) => one.dataset.key === focusedKey) ?? items[0])?.setAttribute("tabindex", 0);
  return root;
}

const itemsOf = (root) => [...root.querySelectorAll("[role=treeitem]")];

function item(node, level, open) {
  const expanded = node.group ? open.has(node.key) : null;
  const children = (node.group ? expanded && node.children() : node.children) || [];
  const card = cardOf(node);
  const onclick = (event) => {
    event.stopPropagation();
    // A pointer must hit the card, and not the space around its children.
    if (event.target.closest(".node") || event.detail === 0) activate(node);
  };
  const onfocus = () => {
    if (focusedKey === node.key) return;
    focusedKey = node.key;
    queueMicrotask(redraw);
  };
  return h("li", {
    role: "treeitem", tabindex: -1, "aria-level": level, "aria-expanded": expanded ?? (children.length ? true : null),
    "aria-selected": node.object ? idOf(node.object) === param("explain") : null, "aria-label": spoken(card),
    "data-key": node.key, "data-state": node.state, "data-cut": Boolean(node.cut), "data-beside": Boolean(node.beside), "data-folds": Boolean(node.group), onclick, onfocus,
  }, card, children.length > 0 && h("ul", { role: "group" }, children.map((child) => item(child, level + 1, open))));
}

function activate(node) {
  if (node.group) toggle(node.key);
  else if (node.object) go(explainAddress(node.object));
  else if (node.address) go(node.address);
}

function cardOf(node) {
  return h("div.node", { "data-state": node.state, "data-shape": node.object ? null : "group" },
    node.cut && icon("gap", { class: "icon gap", "aria-hidden": true }),
    h("div.line", {}, mark(node.state), h("span.name.cut", { title: node.object && `${node.object.namespace}/${node.object.name}` }, node.name),
      h("span.kind.cut", {}, node.kind), node.aside, node.group && icon("chevron", { class: "icon toggle", "aria-hidden": true })),
    node.lines?.filter(Boolean).map(({ text, state }) => h("p.cut", { title: text, "data-state": state }, text)),
    node.why && h("p.why", { title: node.why }, node.why));
}

// An item's name would otherwise be all the text below it.
const spoken = (card) =>
  [...card.querySelectorAll("[role=img], .name, .kind, .aside, p")].map((part) => part.ariaLabel ?? part.textContent).filter(Boolean).join(", ");

function move(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const current = event.target;
  const items = itemsOf(event.currentTarget);
  const index = items.indexOf(current);
  const folds = current.hasAttribute("data-folds");
  const open = current.ariaExpanded === "true";
  const action = {
    ArrowDown: () => focus(items[index + 1]),
    ArrowUp: () => focus(items[index - 1]),
    Home: () => focus(items[0]),
    End: () => focus(items.at(-1)),
    ArrowRight: () => (folds && !open ? current.click() : focus(current.querySelector("[role=treeitem]"))),
    ArrowLeft: () => (folds && open ? current.click() : focus(current.parentElement.closest("[role=treeitem]"))),
    Enter: () => current.click(),
    " ": () => current.click(),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

// An item is as tall as all below it, so only its card is brought into view.
function focus(target) {
  target?.focus({ preventScroll: true });
  target?.firstChild.scrollIntoView({ block: "nearest" });
}
