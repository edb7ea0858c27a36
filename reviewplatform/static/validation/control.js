// A control set's recall, precision and F1 by cut-off, each in its band.
import { chart } from "../reports/charts.js";

const rows = JSON.parse(document.getElementById("cut-offs").textContent);
const percent = { tick: (value) => `${value}%`, range: [0, 100] };

for (const [name, label] of Object.entries({ recall: "Recall", precision: "Precision", f1: "F1" })) {
  const part = (which) => (row) => row[name] && row[name][which] * 100;
  chart(name, {
    x: { ...percent, label: "Top of the ranking", of: (row) => row.depth },
    y: { ...percent, label },
    band: "band",
    lines: [{ of: part("high"), key: () => "Interval" }, { of: part("low") }, { of: part("estimate"), stroke: "accent", key: () => label }],
    columns: () => ({ Top: (row) => `${row.depth}%`, [label]: (row) => row[name]?.words ?? "–" }),
  })(rows);
}
