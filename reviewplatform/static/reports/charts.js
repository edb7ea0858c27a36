// uPlot charts that follow their box's width and the theme, each with a key, a readout and a table of its numbers.
const whole = [1, 2, 5].flatMap((step) => [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7].map((power) => step * power)).sort((a, b) => a - b);
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
export const count = (value) => value.toLocaleString("en");
export const short = (value) => (value < 1e5 ? count(value) : brief.format(value));

/** A canvas needs plain colours, and only an element's computed style resolves light-dark(). */
function colour(box, name) {
  box.style.outlineColor = `var(--${name})`;
  return getComputedStyle(box).outlineColor;
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/**
 * `x` and each of `lines` has `of`, which reads its value from a row. A line may have `stroke` and `fill`, which name
 * colours, and `key`, its name in the key. `band` shades between the first two lines.
 * `columns` gives each heading of the table, and the text of its cell in a row. Returns the function that shows rows.
 */
export function chart(name, { x, y, lines, band, columns }) {
  const figure = document.getElementById(`${name}-figure`);
  const [box, details, table] = [".chart", "details", "table"].map((part) => figure.querySelector(part));
  const readout = box.appendChild(Object.assign(element("div", "", "readout"), { hidden: true }));
  const paint = (name) => name && (() => colour(box, name));
  let rows = [];

  const axis = ({ label, tick = short, steps = whole, ...more }) => ({
    label,
    incrs: steps,
    values: (_, ticks) => ticks.map((value) => (value === null ? "" : tick(value))),
    stroke: paint("muted"),
    font: "12px Inter, sans-serif",
    labelFont: "12px Inter, sans-serif",
    labelSize: 20,
    grid: { stroke: paint("line"), width: 1 },
    ticks: { show: false },
    ...more.axis,
  });
  const size = () => ({ width: box.clientWidth, height: box.clientHeight });
  const cells = (row) => Object.entries(columns()).map(([heading, cell]) => [heading, cell(row)]);

  function point({ cursor: { idx, left } }) {
    readout.hidden = !rows[idx];
    if (readout.hidden) return;
    readout.textContent = cells(rows[idx]).map((cell) => cell.join(": ")).join("\n");
    Object.assign(readout.style, left > box.clientWidth / 2 ? { left: "76px", right: "" } : { left: "", right: "16px" });
  }

  function tabulate() {
    if (!details.open) return;
    const line = (tag, texts) => {
      const row = document.createElement("tr");
      row.append(...texts.map((text) => element(tag, text, "number")));
      return row;
    };
    const fresh = document.createElement("table");
    fresh.createTHead().append(line("th", Object.keys(columns())));
    fresh.createTBody().append(...rows.map((row) => line("td", cells(row).map(([, text]) => text))));
    if (!table.isEqualNode(fresh)) table.replaceChildren(...fresh.children);
  }

  const plot = new uPlot(
    {
      ...size(),
      padding: [10, 18, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { show: false } },
      hooks: { setCursor: [point] },
      scales: { x: { time: false, range: x.range }, y: { range: y.range, ...y.scale } },
      axes: [{ ...axis(x), size: 28, space: 70, grid: { show: false } }, axis(y)],
      bands: band ? [{ series: [1, 2], fill: paint(band) }] : [],
      series: [{}, ...lines.map(({ stroke, fill, width = 2, dash, paths }) => ({ stroke: paint(stroke), fill: paint(fill), width: stroke ? width : 0, dash, points: { show: false }, ...(paths && { paths }) }))],
    },
    [[], ...lines.map(() => [])],
    box,
  );
  new ResizeObserver(() => box.clientWidth && plot.setSize(size())).observe(box);
  document.addEventListener("themechange", () => plot.redraw(false));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw(false));
  document.fonts.ready.then(() => plot.redraw(false, true));
  details.addEventListener("toggle", tabulate);

  return (latest) => {
    rows = latest;
    figure.hidden = !rows.length;
    const keys = lines.filter((line) => line.key && rows.some((row) => line.of(row) !== null)).map(({ key, stroke, fill, dash }) => {
      const entry = element("span", key(), fill || !stroke ? "area" : dash ? "line dashed" : "line");
      entry.style.setProperty("--paint", `var(--${fill ?? stroke ?? band})`);
      return entry;
    });
    figure.querySelector(".key").replaceChildren(...keys);
    plot.setData([x, ...lines].map((line) => rows.map(line.of)));
    tabulate();
  };
}
