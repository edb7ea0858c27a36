// The dashboard's five charts.
import { chart, count, short } from "./charts.js";

let data, sought;
const hundredths = (share) => (share === null ? null : share * 100);
const rounded = (round) => (share) => (share === null ? "–" : `${round(Number((share * 1000).toFixed(8))) / 10}%`);
const [down, near, up] = [Math.floor, Math.round, Math.ceil].map(rounded);
const chosen = (share) => `${Number((share * 100).toPrecision(6))}%`;
const about = (amount) => amount.toLocaleString("en", { maximumSignificantDigits: 2 });
const spread = ({ low, estimate, high }) => `${about(estimate)} (${about(low)} to ${about(high)})`;
const score = (value) => count(value).replace("-", "−");

const read = { label: "Documents read", range: (_, low, high) => [0, Math.max(high, 10)] };
const percent = { range: [0, 100], tick: (value) => `${value}%`, steps: [20, 25, 50] };
const powers = { distr: 3, log: 10 };
const decades = { splits: (_, __, low, high) => [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7].filter((tick) => tick >= low && tick <= high), filter: (_, ticks) => ticks };
const decadeAbove = (high) => 10 ** Math.max(Math.ceil(Math.log10(high || 1)), 1);

const recall = chart("recall", {
  x: { ...read, of: (row) => row.read },
  y: { ...percent, label: "Recall" },
  band: "band",
  lines: [
    { of: (row) => row.high * 100, key: () => "Range" },
    { of: (row) => row.low * 100, stroke: "accent", width: 0.75 },
    { of: (row) => hundredths(row.estimate), stroke: "accent", width: 2.5, key: () => "Best estimate" },
    { of: () => data.target * 100, stroke: "good", width: 1.5, dash: [6, 5], key: () => `Target, ${chosen(data.target)}` },
  ],
  columns: () => ({
    Read: (row) => count(row.read),
    "At least": (row) => down(row.low),
    "Best estimate": (row) => near(row.estimate),
    "At most": (row) => up(row.high),
  }),
});

const points = chart("points", {
  x: { ...percent, label: "Recall", steps: [1, 2, 5, 10, 20], of: (row) => Math.round(row.recall * 100), range: (_, low) => [Math.min(low, 95) - 0.6, 99.6] },
  y: { label: "Documents for that point", range: (_, low, high) => [0, Math.max(high * 1.05, 5)] },
  lines: [
    { of: (row) => row.documents.high, fill: "band", paths: uPlot.paths.bars({ size: [0.8, 36] }), key: () => "Could be as many as" },
    { of: (row) => row.documents.estimate, fill: "accent", paths: uPlot.paths.bars({ size: [0.8, 36] }), key: () => "Likely" },
  ],
  columns: () => ({
    "Up to": (row) => chosen(row.recall),
    Documents: (row) => spread(row.documents),
    ...(data.per_hour && { Hours: (row) => spread(row.hours) }),
    ...(data.per_hour && data.hourly_rate !== null && { [`Cost ${data.currency}`.trim()]: (row) => spread(row.cost) }),
  }),
});

const precision = chart("precision", {
  x: { label: "Documents read, other than draws", of: (row) => row.last - row.size / 2, range: (_, low, high) => [0, Math.max(high + low, low * 10)] },
  y: { ...percent, label: "Precision" },
  lines: [{ of: (row) => row.precision * 100, fill: "accent", paths: uPlot.paths.bars({ size: [0.75, 36] }), key: () => `Batches of ${count(data.batches[0].size)}` }],
  columns: () => ({
    Documents: (row) => `${count(row.first)} to ${count(row.last)}`,
    [sought]: (row) => count(row.relevant),
    Precision: (row) => near(row.precision),
  }),
});

// A logarithm has no zero, so an empty bin lies below the axis.
const steps = uPlot.paths.stepped({ align: 1 });
const scores = chart("scores", {
  x: { label: "Score, in points", tick: score, steps: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 25, 50, 100], of: (row) => row.low },
  y: { label: "Documents", scale: powers, axis: decades, range: (_, low, high) => [0.7, decadeAbove(high)] },
  lines: [
    { of: (row) => row.unread || 0.1, stroke: "control-line", width: 1, fill: "faint", paths: steps, key: () => "Unread" },
    { of: (row) => row.not_relevant || 0.1, stroke: "warn", width: 1.5, dash: [4, 3], paths: steps, key: () => `Not ${sought.toLowerCase()}` },
    { of: (row) => row.relevant || 0.1, stroke: "accent", paths: steps, key: () => sought },
  ],
  columns: () => ({
    Score: (row) => `${score(row.low)} to ${score(row.high)}`,
    Unread: (row) => count(row.unread),
    [`Not ${sought.toLowerCase()}`]: (row) => count(row.not_relevant),
    [sought]: (row) => count(row.relevant),
  }),
});

const gain = chart("gain", {
  x: { ...read, of: ([documents]) => documents },
  y: { label: "Found", tick: short, range: (_, low, high) => [0, Math.max(high * 1.08, 5)] },
  lines: [{ of: ([, found]) => found, stroke: "accent", fill: "band" }],
  columns: () => ({ Read: ([documents]) => count(documents), Found: ([, found]) => count(found) }),
});

/** A step is drawn from a bin's lower end to the next one's, so an empty bin at each end closes the outline. */
function padded(bins) {
  if (!bins.length) return bins;
  const [{ low, high }, end] = [bins[0], bins.at(-1).high];
  const empty = (from) => ({ low: from, high: from + high - low, unread: 0, relevant: 0, not_relevant: 0 });
  return [empty(2 * low - high), ...bins, empty(end)];
}

export function drawCharts(latest, word) {
  [data, sought] = [latest, word];
  recall(data.recall);
  points(data.forecast?.points ?? []);
  precision(data.batches);
  scores(padded(data.scores));
  gain(data.read ? data.gain : []);
}
