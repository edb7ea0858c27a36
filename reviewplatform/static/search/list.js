// The Search page: its query box, help, menus and selection.
const query = document.getElementById("query");

query.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  query.form.requestSubmit();
});

if (query.dataset.start) {
  // The server counts characters, and the browser UTF-16 units.
  const units = (characters) => [...query.value].slice(0, Number(characters)).join("").length;
  query.setSelectionRange(units(query.dataset.start), units(query.dataset.end));
}

document.addEventListener("change", ({ target }) => {
  if ("submits" in target.dataset) target.form.requestSubmit();
  if (!("selectPage" in target.dataset)) return;
  for (const box of document.querySelectorAll("#results [name=selected]")) {
    box.checked = target.checked;
    box.dispatchEvent(new Event("change", { bubbles: true }));
  }
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[aria-controls=search-help]")) {
    const help = document.getElementById("search-help");
    target.ariaExpanded = help.hidden;
    help.hidden = !help.hidden;
  }
  for (const menu of document.querySelectorAll(".dropdown[open]")) menu.open = menu.contains(target);
});

document.addEventListener("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector(".dropdown[open]");
  if (!menu) return;
  menu.open = false;
  menu.firstElementChild.focus();
});

document.addEventListener("htmx:responseError", ({ detail }) => {
  if (detail.target.id === "expansions") detail.target.textContent = "The words could not be listed. Search again.";
});
