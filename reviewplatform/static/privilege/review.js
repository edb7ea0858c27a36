// The second-level privilege screen.
import { Panel } from "../coding/panel.js";
import { complain, connect, isComplete, reloadIfFieldsChanged } from "../queues/controls.js";
import { Outbox } from "../queues/outbox.js";
import { Queue } from "../queues/queue.js";
import * as screen from "../queues/screen.js";
import { element } from "../elements.js";
import { byId } from "../queues/screen.js";

const LOOK_AGAIN = 8000;
const BADGES = { none: "success", redact: "warning", withhold: "error" };

const page = byId("screen").dataset;
// Apart from the first-level screen's, whose refused decisions must not come back here as drafts.
const outbox = new Outbox(`privilege:${page.owner}`);
const prepare = (served) => screen.prepare({ ...served, highlights: [] });
const queue = new Queue({ api: page.api, name: page.queue, field: page.field, outbox, prepare });
const panel = new Panel(byId("coding"));
const verdicts = [...document.querySelectorAll(".verdicts button")];
let shown, shownValues, lookAgain;

function decide({ dataset }) {
  const privilege = JSON.parse(dataset.value);
  const usual = byId("usual-basis")?.value;
  const { values, stamp } = queue.current;
  if (dataset.treatment !== "none" && usual && !panel.values().get(page.basis)) panel.show(values, { ...panel.changes, [page.basis]: [usual] });
  if (isComplete(panel, { [page.field]: privilege })) queue.save(privilege, { privilege, values: panel.changes, seen: panel.seen, stamp });
}

function badge(value) {
  const treatment = verdicts.find(({ dataset }) => dataset.value === JSON.stringify(value))?.dataset.treatment;
  return [typeof value === "boolean" ? (value ? "Yes" : "No") : value, BADGES[treatment] ?? ""];
}

function draw() {
  const { current, left } = queue;
  if (current !== shown) {
    shown = current;
    panel.show(current?.values ?? {}, current?.draft);
    complain("");
    byId("reasons").hidden = !current?.reasons.length;
    byId("reasons").lastElementChild.replaceChildren(...(current?.reasons ?? []).map((reason) => element("li", {}, reason)));
    if (current) screen.showDocument(current);
  } else if (JSON.stringify(current?.values) !== shownValues) panel.show(current.values, panel.changes);
  shownValues = JSON.stringify(current?.values);
  if (!current) screen.showWaiting(queue.failure);
  reloadIfFieldsChanged(queue, panel);
  byId("lost").hidden = !current?.lost;
  if (left) byId("left").textContent = `${left.waiting.toLocaleString()} left`;
  screen.showVerdicts(queue.verdicts, badge);
  screen.showRecent(queue.done, badge);
  screen.showSaving(queue, { retry: () => queue.sync(), dismiss: (item) => (outbox.remove(item), draw()) });
  for (const button of document.querySelectorAll(".verdicts button, .moves button")) {
    button.disabled = button.dataset.action === "undo" ? !queue.done.length : !current;
  }
  showFinished(!current && queue.loaded && !queue.failure && !outbox.waiting.length);
}

function showFinished(isEmpty) {
  [byId("finished").hidden, byId("stage").hidden] = [!isEmpty, isEmpty];
  clearTimeout(lookAgain);
  if (!isEmpty) return;
  const { waiting, with_colleagues: held, skipped } = queue.left;
  const [heading, text, buttons] = byId("finished").children;
  heading.textContent = waiting ? "Nothing more for you just now" : "This queue is finished";
  const rest = [held && `Colleagues hold ${held.toLocaleString()}.`, skipped && `You skipped ${skipped.toLocaleString()}.`];
  text.textContent = rest.filter(Boolean).join(" ") || "Nothing in it waits for a decision of yours.";
  buttons.firstElementChild.hidden = !skipped;
  if (waiting) lookAgain = setTimeout(() => queue.sync(), LOOK_AGAIN);
}

byId("usual-basis")?.addEventListener("change", () => byId("main").focus());
connect(queue, panel, { decide }, screen.nextListed);
queue.addEventListener("change", draw);
queue.sync();
