// Turns the daemon's byte counters into speeds: one sample for each poll.

import { host, secondsBetween, sum } from "./format.js";

export const kept = 60;
const colours = 8;
// After a longer pause, as in a hidden tab, the old samples are not of the last minute.
const longestGap = 10;

export class History {
  samples = []; // oldest first, each {total, rates: Map from host}
  named = new Map(); // from host to colour; the other hosts are drawn as one
  #last;

  add(snapshot) {
    const last = this.#last;
    const seconds = last?.started === snapshot.started ? secondsBetween(last.time, snapshot.time) : 0;
    this.#last = snapshot;
    this.samples = seconds > 0 && seconds <= longestGap ? [...this.samples, sample(last, snapshot, seconds)].slice(-kept) : [];
    this.#name();
  }

  get latest() {
    return this.samples.at(-1) ?? { total: 0, rates: new Map() };
  }

  // The hosts that delivered most get a colour, and keep it for as long as they are among those.
  #name() {
    const weights = new Map();
    for (const { rates } of this.samples) for (const [name, rate] of rates) increase(weights, name, rate);
    const top = [...weights.keys()].sort((a, b) => weights.get(b) - weights.get(a)).slice(0, colours);
    this.named = new Map([...this.named].filter(([name]) => top.includes(name)));
    for (const name of top.filter((name) => !this.named.has(name))) {
      const taken = [...this.named.values()];
      this.named.set(name, [...Array(colours).keys()].find((colour) => !taken.includes(colour)));
    }
  }
}

function sample(before, after, seconds) {
  const old = counters(before);
  const grown = [...counters(after)].map(([key, { name, bytes }]) =>
    ({ name, bytes: Math.max(0, bytes - (old.get(key)?.bytes ?? 0)), known: old.has(key) }));
  // A snapshot lists only part of a large pool, so a newcomer's count may be hours old.
  // It is believed only if the daemon's total leaves room for it.
  const total = Math.max(0, after.received_bytes - before.received_bytes);
  const believed = sum(grown.map((g) => g.bytes)) <= total ? grown : grown.filter((g) => g.known);
  const rates = new Map();
  for (const { name, bytes } of believed) if (bytes > 0) increase(rates, name, bytes / seconds);
  return { rates, total: Math.max(total / seconds, sum(rates.values())) };
}

function counters(snapshot) {
  const found = new Map();
  for (const archive of snapshot.archives ?? []) {
    for (const e of archive.endpoints ?? []) {
      const key = [archive.name, e.mirror, e.address, e.egress].join(" ");
      found.set(key, { name: host(e.mirror), bytes: e.received_bytes + (found.get(key)?.bytes ?? 0) });
    }
  }
  return found;
}

function increase(map, key, amount) {
  map.set(key, (map.get(key) ?? 0) + amount);
}
