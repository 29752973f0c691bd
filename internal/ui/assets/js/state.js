// What the page shows is in its address, so that Back, a reload and a second tab work.

let draw = () => {};

/** Sets the function that draws the whole page. */
export function drawWith(page) {
  draw = page;
  addEventListener("popstate", redraw);
}

export const redraw = () => draw();

export const param = (name) => new URLSearchParams(location.search).get(name) ?? "";

/** A query string of the values that are not empty. */
export function query(values) {
  const text = String(new URLSearchParams(Object.entries(values).filter(([, value]) => value)));
  return text && `?${text}`;
}

/** The present address, with these changes. */
export const here = (changes) => `/${query({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes })}`;

/** The address of a view, with nothing of the present one. */
export const viewAt = (view, values = {}) => `/${query({ view, ...values })}`;

export function go(address, { replace = false } = {}) {
  history[replace || address === here({}) ? "replaceState" : "pushState"](null, "", address);
  redraw();
}

/** Follows a link within the page, unless the click asks for another tab. */
export function followLink(event) {
  const link = event.target.closest("a[href^='/']");
  if (!link || event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
}

/** Names an object in an address. No kind, namespace or name holds a slash. */
export const idOf = ({ kind, namespace, name }) => `${kind}/${namespace}/${name}`;

export function objectOf(id) {
  const [kind = "", namespace = "", name = ""] = id.split("/");
  return { kind, namespace, name };
}
