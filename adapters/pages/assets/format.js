// Numbers, as people read them. Units are decimal, like apt's.

const units = ["B", "kB", "MB", "GB", "TB", "PB"];

export function bytes(n) {
  let unit = 0;
  for (; n >= 999.5 && unit < units.length - 1; unit++) n /= 1000;
  return `${Number(n.toFixed(n < 99.95 && unit > 0 ? 1 : 0))} ${units[unit]}`;
}

export const rate = (n) => `${bytes(n)}/s`;

export const percent = (part, whole) => `${Math.floor((100 * part) / whole)}%`;

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function duration(seconds) {
  if (seconds < 90) return `${Math.max(0, Math.round(seconds))} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

export const secondsBetween = (from, to) => (Date.parse(to) - Date.parse(from)) / 1000;

export const host = (mirror) => mirror.replace(/^\w+:\/\//, "").split("/")[0];

export const sum = (numbers) => [...numbers].reduce((a, b) => a + b, 0);
