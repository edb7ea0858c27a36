// The review screen: what each key and button does.
import { call } from "../api.js";
import { Panel } from "../coding/panel.js";
import { nextView } from "../documents/viewer.js";
import { Outbox } from "./outbox.js";
import { Queue } from "./queue.js";
import * as screen from "./screen.js";
import { byId } from "./screen.js";

const RENEW_AFTER = 2 * 60_000;
const LOOK_AGAIN = 4000;

const page = byId("screen").dataset;
const outbox = new Outbox(page.owner);
const queue = new Queue({ api: page.api, name: page.queue, field: page.field, outbox, prepare: screen.prepare });
const panel = new Panel(byId("coding"));
const [briefing, asking, help] = ["briefing", "asking", "help"].map(byId);
let shown, shownValues, version = 0, emptyPage, lookAgain;

function decide(relevant) {
  const unmet = panel.unmet({ [page.field]: relevant });
  if (!unmet) return queue.decide(relevant, panel, version);
  complain(`${unmet.name} is required.`);
  unmet.inputs[0].focus();
}

function complain(text) {
  Object.assign(byId("unmet"), { textContent: text, hidden: !text });
}

const actions = {
  relevant: () => decide(true),
  irrelevant: () => decide(false),
  skip: () => queue.skip(panel.changes),
  undo: () => queue.undo(panel.changes),
  ask: () => open(asking),
  help: () => open(help),
  unskip: () => queue.post("skips/", {}, { method: "DELETE" }),
  async finish() {
    queue.closing = true;
    try {
      await outbox.send();
      await call(`${page.api}release/`, {});
      location.assign(page.home);
    } catch {
      queue.closing = false;
      queue.sync();
    }
  },
};

function act(action) {
  try {
    action();
  } catch (error) {
    complain("Not saved: this browser's storage is full or turned off.");
    throw error;
  }
}

function open(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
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
  // A supervisor has changed the fields. Whatever is not saved yet is in the browser's storage, and outlives this.
  const idle = !outbox.waiting.length && (!Object.keys(panel.changes).length || outbox.refused.length);
  if (queue.loaded && queue.panelVersion !== page.panel && idle && !queue.closing && !asking.open) {
    queue.closing = true;
    location.reload();
  }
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

function useKeys(on) {
  localStorage.keys = on ? "on" : "off";
  byId("use-keys").checked = on;
  document.body.classList.toggle("keys-off", !on);
}

document.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-action]");
  // The second click of a double click would code the next document unread.
  if (button && detail < 2) act(actions[button.dataset.action]);
  // After the mouse has set a value, Space and the arrows must scroll the document, not change the value.
  if (detail && target.closest(".chip, .moves, #hits, #lists")) setTimeout(() => document.querySelector("dialog[open]") || byId("main").focus());
});

document.addEventListener("keydown", (event) => {
  if (asking.open && event.key === "Enter" && (event.ctrlKey || event.metaKey)) asking.querySelector("button").click();
  if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Escape") return byId("main").focus();
  if (event.target.matches("textarea") || !byId("use-keys").checked) return;
  // In lower case, since Caps Lock must not turn the keys off.
  const key = event.key.toLowerCase().replace(/^k$/, "u");
  const button = [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key);
  const control = /^[1-9]$/.test(key) && panel.controls[key - 1];
  if (!button && !control && !["h", "l", "v"].includes(key)) return;
  event.preventDefault();
  // A key that is held down would code documents unread.
  if (event.repeat) return;
  if (button) button.click();
  else if (control) control.step();
  else if (key === "v") nextView(byId("stage"));
  else if (key === "l") screen.nextListed();
  else screen.nextMark(queue.current?.marks ?? []);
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
byId("use-keys").addEventListener("change", ({ target }) => useKeys(target.checked));
byId("coding").addEventListener("input", () => complain(""));
byId("coding").addEventListener("submit", (event) => event.preventDefault());

// Leases are renewed while someone is at work, and run out when they walk away.
for (const sign of ["keydown", "pointermove", "wheel"]) {
  addEventListener(sign, () => {
    if (!queue.loaded || Date.now() - queue.syncedAt < RENEW_AFTER) return;
    queue.syncedAt = Date.now();
    queue.sync();
  }, { passive: true });
}
// On coming back to this tab, another may have coded what it shows.
for (const sign of ["online", "focus"]) addEventListener(sign, () => queue.sync());
addEventListener("beforeunload", (event) => {
  if (outbox.waiting.length || (!queue.closing && Object.keys(panel.changes).length)) event.preventDefault();
});

useKeys(localStorage.keys !== "off");
queue.addEventListener("change", draw);
queue.sync();
