// Polls the daemon once a second, while the page is in view, and draws what it says.

import { drawChart } from "./chart.js";
import { drawReach, offerCommands } from "./connect.js";
import { History } from "./history.js";
import { drawOverview, drawSilence, requests } from "./overview.js";
import { drawTables } from "./tables.js";

const period = 1000;
const patience = 5000;
const main = document.querySelector("main");
const history = new History();

async function fetchSnapshot() {
  const answer = await fetch("/-/status.json", { signal: AbortSignal.timeout(patience) });
  return answer.json();
}

function draw(snapshot) {
  history.add(snapshot);
  main.hidden = false;
  main.className = requests(snapshot.totals) || snapshot.queued_fills ? "" : "unused";
  drawOverview(snapshot, history);
  drawTables(snapshot, history);
  drawReach(snapshot);
  drawChart(history);
}

function lose() {
  main.classList.add("silent");
  drawSilence();
}

async function poll() {
  const began = performance.now();
  try {
    if (!document.hidden) await fetchSnapshot().then(draw, lose);
  } finally {
    setTimeout(poll, period - (performance.now() - began));
  }
}

offerCommands();
addEventListener("resize", () => drawChart(history));
poll();
