// Editing a rule base. Nothing is kept until the form is saved.
const editor = document.getElementById("editor"), rules = document.getElementById("rules");
const queryOf = (row) => row.querySelector("[name=query]");
let unsaved = false;

function changed() {
  unsaved = true;
  document.getElementById("unsaved").textContent = "Not saved yet";
}

function emptyRow() {
  const last = rules.lastElementChild;
  if (!last || queryOf(last).value.trim()) rules.append(document.getElementById("new-rule").content.cloneNode(true));
  return rules.lastElementChild;
}

document.getElementById("add-rule").addEventListener("click", () => queryOf(emptyRow()).focus());

rules.addEventListener("click", ({ target }) => {
  const row = target.closest(".rule"), { move } = target.dataset;
  if (!move) return;
  // The neighbour is what moves, so that the button keeps the focus.
  if (move === "up" && row.previousElementSibling) row.after(row.previousElementSibling);
  if (move === "down" && row.nextElementSibling) row.before(row.nextElementSibling);
  if (move === "out") {
    row.remove();
    document.getElementById("add-rule").focus();
  }
  changed();
});

document.getElementById("words").addEventListener("click", ({ target }) => {
  const { word, verdict } = target.dataset;
  if (!word) return;
  target.disabled = true;
  if ([...rules.children].some((row) => queryOf(row).value === word)) return;
  const row = emptyRow();
  queryOf(row).value = word;
  row.querySelector("select").value = verdict;
  changed();
});

if ("unsaved" in editor.dataset) changed();
editor.addEventListener("input", changed);
editor.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
