// Asks the server for what the page being drawn needs, and draws again when it arrives.

import { query, redraw } from "./state.js";

const keystroke = 120;
const sources = new Map();
let wanted = new Set();

/** Moves the token out of the address. Storage is for this port alone, so other tabs get it and other programs do not. */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  localStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname + location.search);
  sources.clear();
}

/**
 * Returns {data, error, loading, at} for /api/name. While new values load, data stays that of the old ones,
 * if keep is set. A failed refresh keeps it too. Two uses of one name need a key each.
 */
export function ask(name, values = {}, { keep = true, key = name } = {}) {
  wanted.add(key);
  const source = sources.get(key) ?? { name };
  sources.set(key, source);
  if (source.query !== query(values)) {
    Object.assign(source, { values, query: query(values), error: null, outdated: true }, keep || { data: null });
    load(source);
  }
  return source;
}

/** Runs draw, and forgets the sources that it no longer asks for. */
export function drawing(draw) {
  wanted = new Set();
  draw();
  for (const [key, source] of sources) {
    if (wanted.has(key)) continue;
    source.request?.abort();
    sources.delete(key);
  }
}

export const isLoading = () => [...sources.values()].some((source) => source.loading);

/** The longest that a present source last took, in milliseconds. */
export const slowestLoad = () => Math.max(0, ...[...sources.values()].map((source) => source.took ?? 0));

/** Asks again for all that is shown. With fresh, the server reads the cluster anew. */
export function refresh({ fresh = false } = {}) {
  for (const source of sources.values()) {
    if (fresh || !source.loading) load(source, { fresh: fresh && "1" });
  }
  redraw();
}

async function load(source, more = {}) {
  source.request?.abort();
  const request = new AbortController();
  Object.assign(source, { request, loading: true });
  // Each search goes to every collector, so it waits for the next keystroke.
  if (source.outdated && source.data) await new Promise((resolve) => setTimeout(resolve, keystroke));
  const began = performance.now();
  const result = await get(`/api/${source.name}${query({ ...source.values, ...more })}`, request.signal);
  if (request.signal.aborted) return;
  if (result.error && source.outdated) source.data = null;
  Object.assign(source, result, { loading: false, outdated: false, took: performance.now() - began });
  redraw();
}

async function get(address, signal) {
  try {
    const response = await fetch(address, { signal, headers: { Authorization: `Bearer ${localStorage.getItem("token")}` } });
    const body = await response.json();
    return response.ok ? { data: body, error: null, at: new Date() } : { error: body };
  } catch {
    return { error: { reason: "Stopped", message: "Start it again, and open the address that it prints." } };
  }
}
