// Coding in bulk from the document list: choose, preview, start, and undo.
import { call } from "../api.js";
import { Panel } from "../coding/panel.js";

const dialog = document.getElementById("bulk");
const page = dialog.dataset;
const [choosing, previewing, running] = dialog.querySelectorAll("form");
const part = (name) => dialog.querySelector(`[data-part="${name}"]`);
const panel = new Panel(choosing);
const number = (count) => count.toLocaleString("en");
const documents = (count) => `${number(count)} document${count === 1 ? "" : "s"}`;
const ticked = () => [...document.querySelectorAll('tr[data-id] [name="selected"]:checked')].map((box) => box.closest("tr").dataset.id);
const inWords = (value) => (typeof value === "boolean" ? (value ? "Yes" : "No") : value === null ? "(cleared)" : [value].flat().join("; "));
const allowed = () => new FormData(previewing).getAll("allow");
let action, changed, watching;

function show(step) {
  if (step.hidden) {
    for (const form of [choosing, previewing, running]) form.hidden = form !== step;
    step.querySelector("h2").focus();
  }
}

/** A failure is shown in the dialog, and all that was chosen stays. */
async function attempt(button, work) {
  part("problem").hidden = button.disabled = true;
  try {
    await work();
  } catch (failure) {
    Object.assign(part("problem"), { textContent: failure.message, hidden: false });
  }
  button.disabled = false;
  if (!previewing.hidden) drawTotal();
}

function draw(latest) {
  action = latest;
  for (const place of dialog.querySelectorAll("[data-values]")) {
    place.textContent = Object.entries(action.values).map(([name, value]) => `${name}: ${inWords(value)}`).join(" · ");
  }
  clearTimeout(watching);
  if (action.state === "preview") return drawPreview();
  const busy = ["counting", "coding", "undoing"].includes(action.state);
  const { done, total, error, state } = action.job;
  const soFar = state === "waiting" ? "Waiting for a worker…" : `${number(done)} of ${number(total ?? 0)}. This goes on if you close the page.`;
  const [heading, text] = {
    counting: ["Counting", "Comparing with the present coding. Nothing has been changed."],
    coding: ["Coding", soFar],
    undoing: ["Undoing", soFar],
    coded: [`${documents(action.coded)} coded`, action.passed_over ? `${documents(action.passed_over)} changed after the preview, and ${action.passed_over === 1 ? "was" : "were"} left alone.` : ""],
    undone: [`Undone for ${documents(action.undone)}`, action.decided_since ? `On ${number(action.decided_since)} of them a later decision stands.` : ""],
    failed: ["This stopped before it finished", `${error} It can be retried or undone under All bulk actions.`],
  }[action.state];
  running.querySelector("h2").textContent = heading;
  part("status").textContent = text;
  Object.assign(part("progress"), { hidden: !busy, max: total || 1, value: done });
  Object.assign(part("undo"), { hidden: !["coding", "coded"].includes(action.state), textContent: busy ? "Stop and undo" : "Undo" });
  show(running);
  if (busy) watching = setTimeout(watch, 500);
}

async function watch() {
  if (!dialog.open) return;
  try {
    draw(await call(`${page.api}${action.id}/`, undefined, "GET"));
  } catch (failure) {
    part("status").textContent = `${failure.message} Trying again…`;
    watching = setTimeout(watch, 3000);
  }
}

function drawPreview() {
  previewing.reset();
  for (const row of previewing.querySelectorAll("[data-count]")) {
    const count = { ...action.counts, selected: action.selected }[row.dataset.count];
    row.querySelector(".number").textContent = number(count);
    row.hidden = !count && !("always" in row.dataset);
  }
  part("requirements").textContent = action.counts.requirements.join(" ");
  part("training").textContent = action.train ? "The model will learn from these, though nobody has read them." : "The model will not learn from these.";
  show(previewing);
  drawTotal();
}

function drawTotal() {
  const free = action.counts.groups.filter(({ obstacles }) => obstacles.every((obstacle) => allowed().includes(obstacle)));
  const total = free.reduce((sum, group) => sum + group.documents, 0);
  part("total").textContent = number(total);
  Object.assign(part("start"), { textContent: total ? `Code ${documents(total)}` : "Nothing to change", disabled: !total });
}

document.getElementById("open-bulk").addEventListener("click", () => {
  const count = ticked().length;
  const [some, all] = choosing.elements.which;
  part("ticked").textContent = count ? `The ${count === 1 ? "ticked document" : `${number(count)} ticked documents`}` : "The ticked documents (there are none)";
  some.disabled = !count;
  (count ? some : all).checked = true;
  part("problem").hidden = true;
  dialog.showModal();
  show(choosing);
});

choosing.addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = new FormData(choosing);
  const values = { ...Object.fromEntries(typed.getAll("clear").map((name) => [name, null])), ...panel.changes };
  const which = typed.get("which") === "all" ? { q: page.q, families: "families" in page } : { documents: ticked() };
  attempt(event.submitter, async () => draw(await call(page.api, { ...which, values, train: typed.has("train") })));
});
choosing.addEventListener("input", () => (part("problem").hidden = true));
previewing.addEventListener("input", drawTotal);
previewing.addEventListener("submit", (event) => {
  event.preventDefault();
  changed = true;
  attempt(part("start"), async () => draw(await call(`${page.api}${action.id}/start/`, { allow: allowed() })));
});
part("back").addEventListener("click", () => show(choosing));
part("undo").addEventListener("click", () => attempt(part("undo"), async () => draw(await call(`${page.api}${action.id}/undo/`, {}))));
for (const button of dialog.querySelectorAll("[data-close]")) button.addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => changed && location.reload());
panel.show({});
