// Distinct topics against relevant documents found.
import { chart, count } from "./charts.js";

const show = chart("topics", {
  x: { label: "Relevant documents found", of: (row) => row.found, range: (_, low, high) => [0, high] },
  y: { label: "Distinct topics", range: (_, low, high) => [0, Math.max(high * 1.08, 2)] },
  band: "band",
  lines: [
    { of: (row) => row.high, key: () => "95% of shuffled orders" },
    { of: (row) => row.low },
    { of: (row) => row.expected, stroke: "muted", width: 1.5, dash: [6, 5], key: () => "Mean of all orders" },
    { of: (row) => row.topics, stroke: "accent", width: 2.5, key: () => "In review order" },
  ],
  columns: () => ({
    Found: (row) => count(row.found),
    "In review order": (row) => count(row.topics),
    "Mean of all orders": (row) => row.expected.toFixed(1),
    Shuffled: (row) => `${row.low} to ${row.high}`,
  }),
});
show(JSON.parse(document.getElementById("topic-curve").textContent));
