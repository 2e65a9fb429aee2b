// The mirror rankings and the replicas.

import { badge, bar, byId, html, note, show, table } from "./dom.js";
import { bytes, count, duration, host, rate, secondsBetween } from "./format.js";

const mirrorColumns = [
  ["Mirror", "name"],
  ["Speed", "speed", "What it has delivered on large downloads"],
  ["Responds in", "number", "Time to the first byte of an answer"],
  ["Delivered", "number", "Since aptriever started"],
  ["State", "state"],
];

const replicaColumns = [["Replica", "name"], ["Files", "number"], ["Size", "number"], ["Last good run", "number"], ["State", "state"]];

const isMeasured = (archive) => archive.endpoints?.some((e) => e.received_bytes || e.rate || e.trouble || e.verdict !== "unknown");

export function drawTables(s, history) {
  const archives = (s.archives ?? []).filter(isMeasured);
  const idle = (s.archives ?? []).filter((a) => !isMeasured(a) && !a.on_demand).map((a) => a.name);
  const sets = archives.filter((a) => !a.on_demand).sort((a, b) => b.received_bytes - a.received_bytes);
  const origins = archives.filter((a) => a.on_demand).flatMap((a) => a.endpoints);
  const ranking = (title, detail, endpoints) => [html("h3", {}, title, " ", html("small", {}, detail)), mirrorTable(endpoints, s.time, history)];
  show("rankings",
    sets.flatMap((a) => ranking(a.name, describeSet(a), a.endpoints)),
    origins.length > 0 && ranking("Other repositories", "that clients asked for", origins),
    !archives.length && note("Mirrors are found and measured when a client first asks for something."),
    idle.length > 0 && note(`Not in use yet: ${idle.join(", ")}.`));
  byId("trees").hidden = !s.replicas?.length;
  show("replicas", table(replicaColumns, (s.replicas ?? []).map((r) => replicaRow(r, s.time))));
}

function describeSet(archive) {
  return count(archive.mirrors, "mirror") + (archive.slow_link ? " · your link is the limit, so fewer are used at once" : "");
}

function mirrorTable(endpoints, now, history) {
  const fastest = Math.max(...endpoints.map((e) => e.rate ?? 0));
  return table(mirrorColumns, endpoints.map((e) => [
    mirrorName(e, history.named.get(host(e.mirror))),
    e.rate ? [html("span", {}, rate(e.rate)), bar(e.rate, fastest)] : html("span", {}, "–"),
    e.ttfb_ms ? `${Math.ceil(e.ttfb_ms)} ms` : "–",
    e.received_bytes ? bytes(e.received_bytes) : "–",
    [mirrorState(e, now), aside(e.trouble)],
  ]));
}

const aside = (text) => text && html("small", {}, text);

const mirrorName = (e, colour) => [
  html("i", { class: `swatch series-${colour ?? "none"}` }),
  html("bdi", { title: e.mirror }, host(e.mirror)),
  " ",
  aside([e.address, e.egress].filter(Boolean).join(" via ")),
];

function mirrorState(e, now) {
  const benched = secondsBetween(now, e.benched_until);
  const behind = e.lag_s ? `${duration(e.lag_s)} behind` : "Behind";
  if (benched > 0) return badge("fail", `Benched for ${duration(benched)}`, "It gets no work until then");
  if (e.trouble) return badge("fail", "Failing");
  if (e.verdict === "laggard") return badge("warn", behind, "It has been slow to get new releases");
  if (e.lag_s) return badge("plain", behind, "It lacks the newest release");
  if (e.verdict === "fresh") return badge("ok", "Up to date", "It has the newest release");
  return badge("plain", e.received_bytes ? "Working" : "Unchecked", "Its release has not been compared with other mirrors'");
}

const replicaRow = (r, now) => [
  [html("bdi", {}, r.name), " ", aside(r.kind)],
  r.files.toLocaleString("en"),
  bytes(r.bytes),
  r.last_good ? `${duration(secondsBetween(r.last_good, now))} ago` : "never",
  [replicaState(r), aside(r.trouble)],
];

function replicaState(r) {
  if (r.running) return badge("busy", "Syncing");
  if (r.trouble) return badge("fail", "Failed");
  return r.last_good ? badge("ok", "Complete") : badge("plain", "Waiting");
}
