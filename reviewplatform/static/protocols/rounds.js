// The control set's best F1 after each round of training, in its band.
import { chart } from "../reports/charts.js";

const percent = (which) => (row) => row[which] * 100;

chart("measure", {
  x: { label: "Round", of: (row) => row.round },
  y: { label: "Best F1", tick: (value) => `${value}%`, range: [0, 100] },
  band: "band",
  lines: [{ of: percent("high"), key: () => "Interval" }, { of: percent("low") }, { of: percent("estimate"), stroke: "accent", key: () => "Best F1" }],
  columns: () => ({ Round: (row) => row.round, "Best F1": (row) => `${percent("estimate")(row).toFixed(1)}%` }),
})(JSON.parse(document.getElementById("measures").textContent));
