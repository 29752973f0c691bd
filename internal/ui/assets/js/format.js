// Numbers and times, as people read them.

const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

export const number = (value = 0) => (value < 100 ? digits : whole).format(value);

export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

export function bytes(value = 0) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), units.length - 1);
  return `${number(value / 1024 ** power)} ${units[power]}`;
}

export function seconds(value = 0) {
  if (value < 1) return `${digits.format(Math.round(value * 1e4) / 10)} ms`;
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([size]) => value >= 2 * size) ?? [1, "s"];
  return `${value < 10 ? digits.format(Math.round(value * 10) / 10) : whole.format(value / size)} ${unit}`;
}

/** How long ago a time was, or how far ahead it is. */
export function relative(time) {
  if (!time) return "never";
  const elapsed = Math.round((Date.now() - new Date(time)) / 1000);
  if (Math.abs(elapsed) < 1) return "now";
  return elapsed > 0 ? `${seconds(elapsed)} ago` : `in ${seconds(-elapsed)}`;
}

export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");

export const sum = (items, valueOf) => items.reduce((total, item) => total + (valueOf(item) ?? 0), 0);
