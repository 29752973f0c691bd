// Reads the overview, which is the report of gleaner status.

import { sum } from "./format.js";

const order = ["broken", "warning", "unknown", "ok"];

export const isBroken = ({ state }) => state === "broken";

export const needsAttention = ({ state }) => state === "broken" || state === "warning";

/** Otherwise the order stays. */
export const worstFirst = (items, stateOf = (item) => item.state) => items.toSorted((a, b) => order.indexOf(stateOf(a)) - order.indexOf(stateOf(b)));

export const worstOf = (items) => order.find((state) => items.some((item) => item.state === state)) ?? "ok";

export const instancesOf = (report) => (report.agents ?? []).flatMap((agent) => agent.instances ?? []);

export const monitorsOf = (report) => instancesOf(report).flatMap((instance) => instance.monitors ?? []);

export const collectorsOf = (report) => (report.agents ?? []).flatMap((agent) => agent.collectors ?? []);

export const shippersOf = (report) => (report.agents ?? []).flatMap((agent) => agent.shippers ?? []);

/** Each destination, with its agent and the instance that owns it. */
export const destinationsOf = (report) =>
  (report.agents ?? []).flatMap((agent) => (agent.instances ?? []).flatMap((owner) => (owner.destinations ?? []).map((one) => ({ ...one, agent, owner }))));

export const scrapersOf = (report) => instancesOf(report).filter(({ kind }) => kind !== "LogsInstance");

export const active = ({ up = 0, down = 0, unknown = 0 } = {}) => up + down + unknown;

export const targetsBelow = (objects) =>
  Object.fromEntries(["up", "down", "unknown"].map((health) => [health, sum(objects, (object) => object.targets?.[health])]));

/** The host of a destination is enough to tell it by. */
export const hostOf = (url) => url.match(/\/\/(?:[^/]*@)?([^/]+)/)?.[1] ?? url;
