// Coding one row of the document list, and taking that back.
import { call, newKey } from "../api.js";
import { Panel } from "../coding/panel.js";
import { element } from "../elements.js";

const dialog = document.getElementById("row-coding");
const form = dialog.querySelector("form");
const [problem, save] = ["[role=alert]", "button.primary"].map((part) => form.querySelector(part));
const panel = new Panel(form);
const urlOf = (row) => `${dialog.dataset.api}documents/${encodeURIComponent(row.dataset.id)}/coding/`;
let opened, key;

const inWords = (value) => (typeof value === "boolean" ? (value ? "Yes" : "No") : [value].flat().join("; "));

const button = (label, row, onclick) =>
  element("button", { type: "button", className: "small quiet", ariaLabel: `${label} ${row.dataset.id}`, onclick }, label);

/** `saved` is the key of the save that Undo takes back. */
function drawControls(row, { saved, failure } = {}) {
  const cell = row.querySelector("[data-coding]");
  const focused = cell.contains(document.activeElement);
  const controls = element("div", { className: "row-coding" }, button("Code", row, () => open(row, saved)));
  if (saved) controls.append(button("Undo", row, () => undo(row, saved)));
  if (failure) controls.append(element("p", { className: "errorlist small", role: "alert" }, failure));
  cell.querySelector(".row-coding")?.remove();
  cell.append(controls);
  if (focused) controls.firstChild.focus();
}

function drawValues(row, values) {
  const line = ([name, value]) =>
    element("div", { className: "clamp" }, element("span", { className: "muted" }, `${name}: `), inWords(value));
  const cell = row.querySelector("[data-coding]");
  for (const node of [...cell.childNodes]) if (!node.matches?.(".row-coding")) node.remove();
  cell.prepend(...Object.entries(values).map(line));
}

async function open(row, saved) {
  try {
    const { values } = await call(urlOf(row), undefined, "GET");
    drawValues(row, values);
    drawControls(row, { saved });
    panel.show(values);
  } catch (failure) {
    return drawControls(row, { saved, failure: failure.message });
  }
  [opened, key] = [row, newKey()];
  dialog.querySelector("h2").textContent = `Code ${row.dataset.id}`;
  dialog.querySelector("[data-title]").textContent = row.querySelector("a")?.textContent ?? "";
  problem.hidden = true;
  dialog.showModal();
}

async function undo(row, saved) {
  try {
    await call(`${dialog.dataset.api}decisions/undo/`, { key: saved });
    drawValues(row, (await call(urlOf(row), undefined, "GET")).values);
    drawControls(row);
  } catch (failure) {
    drawControls(row, { saved, failure: `It may not be undone. ${failure.message}` });
  }
}

form.addEventListener("input", () => (key = newKey()));
form.addEventListener("submit", async (event) => {
  if (event.submitter !== save || !Object.keys(panel.changes).length) return;
  event.preventDefault();
  const [row, saved] = [opened, key];
  save.disabled = true;
  try {
    drawValues(row, (await call(urlOf(row), { values: panel.changes, seen: panel.seen, key: saved })).values);
    if (row === opened) dialog.close();
    drawControls(row, { saved });
  } catch (failure) {
    Object.assign(problem, { textContent: `Not saved. ${failure.message}`, hidden: false });
    drawControls(row, { failure: "Not saved." });
  }
  save.disabled = false;
});

for (const row of document.querySelectorAll("tr[data-id]:has([data-coding])")) drawControls(row);
