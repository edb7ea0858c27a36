// uPlot charts that follow their box's width and the theme.
const LEGEND = 30;
const whole = [1, 2, 5].flatMap((step) => [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6].map((power) => step * power)).sort((a, b) => a - b);

/** A canvas needs plain colours, and only an element's computed style resolves light-dark(). */
function colour(box, name) {
  box.style.outlineColor = `var(--${name})`;
  return getComputedStyle(box).outlineColor;
}

export function chart(box, { x, y, series, yRange, xRange, percent = false }) {
  const paint = (name) => () => colour(box, name);
  const axis = (label) => ({
    label,
    incrs: whole,
    stroke: paint("muted"),
    font: "12px Inter, sans-serif",
    labelFont: "12px Inter, sans-serif",
    labelSize: 20,
    grid: { stroke: paint("line"), width: 1 },
    ticks: { show: false },
  });
  const size = () => ({ width: box.clientWidth, height: Math.max(box.clientHeight - LEGEND, 0) });
  const plot = new uPlot(
    {
      ...size(),
      cursor: { y: false, drag: { x: false } },
      scales: { x: { time: false, range: xRange }, y: { range: yRange } },
      axes: [{ ...axis(x), size: 28 }, { ...axis(y), ...(percent && { values: (_, ticks) => ticks.map((tick) => `${tick}%`) }) }],
      series: [{ label: x }, { label: y, stroke: paint("accent"), fill: paint("accent-wash"), points: { show: false }, ...series }],
    },
    [[], []],
    box,
  );
  new ResizeObserver(() => plot.setSize(size())).observe(box);
  document.addEventListener("themechange", () => plot.redraw(false));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw(false));
  return plot;
}
