import { chart } from "./charts.js";

const EVERY = 2000;
const byId = (id) => document.getElementById(id);
let batchSize = 10;

const gain = chart(byId("gain-chart"), {
  x: "Documents read",
  y: "Found",
  series: { width: 2 },
  xRange: (_, low, high) => [0, Math.max(high, 10)],
  yRange: (_, low, high) => [0, Math.max(high * 1.08, 5)],
});
const precision = chart(byId("precision-chart"), {
  x: "Documents read",
  y: "Precision",
  percent: true,
  series: { width: 1.5, paths: uPlot.paths.bars({ size: [0.7, 36] }), value: (_, share) => (share === null ? "--" : `${share}%`) },
  xRange: (_, low, high) => [(low ?? batchSize) - batchSize * 0.6, Math.max(high, batchSize * 5) + batchSize * 0.6],
  yRange: [0, 100],
});

function draw() {
  const data = JSON.parse(byId("data").textContent);
  byId("unread").hidden = data.read > 0;
  byId("charts").hidden = data.read === 0;
  if (data.batches.length) batchSize = data.batches[0].last - data.batches[0].first + 1;
  gain.setData([data.gain.map(([read]) => read), data.gain.map(([, found]) => found)]);
  precision.setData([data.batches.map(({ last }) => last), data.batches.map((batch) => Math.round(batch.precision * 100))]);
}

/** Only what has changed is replaced, so open tables and keyboard focus stay as they are. */
async function refresh() {
  const answer = await fetch(location.href, { redirect: "error", signal: AbortSignal.timeout(20_000) });
  if (!answer.ok) throw new Error(answer.statusText);
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  for (const part of fresh.querySelectorAll("[data-live]")) {
    const shown = byId(part.id);
    if (!shown.isEqualNode(part) && !shown.contains(document.activeElement)) shown.replaceWith(part);
  }
  draw();
}

draw();
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, EVERY));
  if (!document.hidden) byId("stale").hidden = await refresh().then(() => true, () => false);
}
