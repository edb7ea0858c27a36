// Coding a document from its own page.
import { call, newKey } from "../api.js";
import { Panel } from "./panel.js";

const form = document.getElementById("coding");
const [problem, status, button] = ["[role=alert]", "[role=status]", "button"].map((part) => form.querySelector(part));
const panel = new Panel(form);
const hasChanges = () => Object.keys(panel.changes).length > 0;
let key = newKey();

panel.show(JSON.parse(form.dataset.values));
panel.suggest(JSON.parse(document.getElementById("suggestions")?.textContent ?? "[]"));
if (sessionStorage.saved === location.pathname) status.textContent = "Saved.";
sessionStorage.removeItem("saved");

form.addEventListener("input", () => {
  key = newKey();
  status.textContent = hasChanges() ? "Not saved yet." : "";
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!hasChanges()) return void (status.textContent = "Nothing has changed.");
  button.disabled = true;
  try {
    panel.show((await call(form.action, { values: panel.changes, seen: panel.seen, key })).values);
    sessionStorage.saved = location.pathname;
    location.reload();
  } catch (failure) {
    problem.textContent = `Not saved. ${failure.message}${failure.refused ? " Reload the page to see the present coding." : " Your changes are still here: save again."}`;
    problem.hidden = button.disabled = false;
  }
});

addEventListener("beforeunload", (event) => hasChanges() && event.preventDefault());
