// A control set's recall, precision and F1 by cut-off, each in its band.
import { chart } from "../reports/charts.js";

const columns = JSON.parse(document.getElementById("cut-offs").textContent);
const unseen = { width: 0, points: { show: false } };

for (const box of document.querySelectorAll("[data-measure]")) {
  const part = (place) => columns[box.dataset.measure].map((interval) => interval && interval[place] * 100);
  const y = box.previousElementSibling.textContent;
  const plot = chart(box, { x: "Top of the ranking (%)", y, percent: true, xRange: [0, 100], yRange: [0, 100], series: unseen });
  const { stroke, fill } = plot.series[1];
  plot.addSeries(unseen);
  plot.addSeries({ stroke, width: 2, points: { show: false } });
  plot.addBand({ series: [1, 2], fill });
  plot.setData([columns.depth, part(2), part(0), part(1)]);
}
