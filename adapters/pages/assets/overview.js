// The top of the page: state, notices, headline figures and downloads in progress.

import { badge, bar, html, note, show } from "./dom.js";
import { bytes, count, duration, percent, rate, secondsBetween, sum } from "./format.js";

const mostFills = 6;
const checkNames = { free_disk: "Disk space is low.", stale_data: "Some data is out of date.", shared_store: "The fleet is not sharing." };

export const requests = (totals) => sum(Object.values(totals.requests ?? {})) + totals.failed;

export function drawOverview(s, history) {
  show("state", state(s, history));
  show("notices", notices(s));
  show("tiles", speedTile(history), hitTile(s.totals), savedTile(s.totals), spaceTile(s.space));
  show("fills", fills(s));
  show("about", `Version ${s.version} · ${s.mode === "lan" ? "LAN" : s.mode} mode · `,
    `figures since it started, ${duration(secondsBetween(s.started, s.time))} ago`);
}

export function drawSilence() {
  show("state", badge("fail", "Not answering"));
  show("notices", notice("fail", "aptriever is not answering.", "This page keeps trying, and shows the last figures it had."));
}

function state(s, history) {
  if (s.offline) return badge("warn", "Offline");
  return s.queued_fills || history.latest.total ? badge("busy", "Downloading") : badge("ok", "Ready");
}

const notice = (tone, title, detail) => html("p", { class: `notice ${tone}` }, html("b", {}, title), " ", html("bdi", {}, detail));

const notices = (s) => [
  s.offline && notice("warn", "aptriever is set to work offline.", "It serves what is in the cache, and asks no mirror."),
  s.space.squeezed && notice("warn", "Something else is filling the disk.", `That limits the cache to ${bytes(s.space.limit_bytes)}.`),
  ...(s.checks ?? []).filter((c) => c.status !== "ok").map((c) => notice(c.status, checkNames[c.name] ?? c.name, c.detail)),
];

function tile(title, figure, meter, detail) {
  const [number, unit] = figure.split(" ");
  return html("section", {}, html("h2", {}, title),
    html("p", { class: "figure" }, number, unit && html("small", {}, ` ${unit}`)), meter, note(detail));
}

function speedTile({ latest, samples }) {
  const peak = Math.max(0, ...samples.map((s) => s.total));
  const detail = latest.rates.size ? `from ${count(latest.rates.size, "mirror")}, peak ${rate(peak)}` : "from mirrors, right now";
  return tile("Downloading", rate(latest.total), bar(latest.total, peak), detail);
}

function hitTile(totals) {
  const { hit = 0, tail = 0, reuse = 0, stale = 0, miss = 0 } = totals.requests ?? {};
  const hits = hit + tail + reuse + stale;
  const failed = totals.failed ? `; ${totals.failed.toLocaleString("en")} failed` : "";
  const all = hits + miss;
  if (!all) return tile("Hit rate", "–", bar(0, 0), `requests that need no new download${failed}`);
  return tile("Hit rate", percent(hits, all), bar(hits, all), `of ${count(all, "request")} needed no new download${failed}`);
}

const savedTile = ({ saved_bytes: saved, served_bytes: served }) =>
  tile("Traffic saved", bytes(saved), bar(saved, served), served ? `of the ${bytes(served)} sent to clients` : "by downloading each file only once");

const spaceTile = (space) =>
  tile("In the cache", bytes(space.used_bytes), bar(space.used_bytes, space.limit_bytes),
    `in ${count(space.files, "file")}, of ${bytes(space.limit_bytes)} allowed; the disk has ${bytes(space.disk_free_bytes)} free`);

function fills(s) {
  const shown = (s.fills ?? []).slice(0, mostFills);
  const more = s.queued_fills - shown.length;
  if (!s.queued_fills) return note("Nothing is being downloaded.");
  return [html("ul", {}, shown.map(fill)), more > 0 && note(`and ${more.toLocaleString("en")} more`)];
}

function fill({ archive, name, size, have }) {
  const label = name ? name.split("/").at(-1) : `A file from ${archive}`;
  return html("li", {},
    html("span", { title: label }, label),
    html("small", {}, size > 0 ? `${percent(have, size)} of ${bytes(size)}` : bytes(have)),
    bar(size > 0 ? have : 0, Math.max(0, size)));
}
