// The review screen: what each key and button does.
import { Panel } from "../coding/panel.js";
import { act, complain, connect, isComplete, open, reloadIfFieldsChanged } from "./controls.js";
import { Outbox } from "./outbox.js";
import { Queue } from "./queue.js";
import * as screen from "./screen.js";
import { byId } from "./screen.js";

const LOOK_AGAIN = 4000;

const page = byId("screen").dataset;
const outbox = new Outbox(page.owner);
const queue = new Queue({ api: page.api, name: page.queue, field: page.field, outbox, prepare: screen.prepare });
const panel = new Panel(byId("coding"));
const [briefing, asking] = ["briefing", "asking"].map(byId);
let shown, shownValues, version = 0, emptyPage, lookAgain;

function decide(relevant) {
  if (isComplete(panel, { [page.field]: relevant })) queue.decide(relevant, panel, version);
}

function draw() {
  const { current, request } = queue;
  if (current !== shown) {
    shown = current;
    emptyPage = null;
    panel.show(current?.values ?? {}, current?.draft);
    panel.suggest(current?.suggestions);
    complain("");
    asking.querySelector("textarea").value = "";
    if (current) screen.showDocument(current);
  } else if (JSON.stringify(current?.values) !== shownValues) panel.show(current.values, panel.changes);
  shownValues = JSON.stringify(current?.values);
  if (!current && !emptyPage) screen.showWaiting(queue.failure);
  if (!asking.open) reloadIfFieldsChanged(queue, panel);
  screen.showRemarks(current);
  screen.showVerdicts(queue.verdicts);
  screen.showRecent(queue.done);
  screen.showSaving(queue, { retry: () => queue.sync(), dismiss: (item) => (outbox.remove(item), draw()) });
  for (const button of document.querySelectorAll(".verdicts button, .moves button")) {
    button.disabled = button.dataset.action === "undo" ? !queue.done.length : !current;
  }
  if (request && request.version > version) {
    version = request.version;
    screen.showRequest(request);
    if (version > queue.confirmed) open(briefing);
  }
  if (!current && queue.loaded && !queue.failure && !outbox.waiting.length) explainEmptyQueue();
}

async function explainEmptyQueue() {
  clearTimeout(lookAgain);
  lookAgain = setTimeout(() => queue.sync(), LOOK_AGAIN);
  const answer = await fetch(page.empty, { redirect: "error" }).catch(() => null);
  const html = answer?.ok && (await answer.text());
  if (html && html !== emptyPage && !queue.current) byId("stage").innerHTML = emptyPage = html;
}

document.addEventListener("keydown", (event) => {
  if (asking.open && event.key === "Enter" && (event.ctrlKey || event.metaKey)) asking.querySelector("button").click();
});
briefing.addEventListener("close", () => {
  if (briefing.returnValue !== "read") return open(briefing);
  act(() => queue.post("confirm/", { version }));
  byId("main").focus();
});
asking.addEventListener("close", () => {
  const text = asking.querySelector("textarea");
  if (asking.returnValue === "ask" && text.value.trim()) {
    act(() => queue.ask(text.value, panel.changes));
  }
});

const actions = { relevant: () => decide(true), irrelevant: () => decide(false), ask: () => open(asking) };
connect(queue, panel, actions, () => screen.nextMark(queue.current?.marks ?? []));
queue.addEventListener("change", draw);
queue.sync();
