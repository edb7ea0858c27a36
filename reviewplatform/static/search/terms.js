// Sorting a report by one of its counts. Terms with a mistake have none, and go last.
for (const table of document.querySelectorAll("[data-sortable]")) {
  table.tHead.addEventListener("click", ({ target }) => {
    const heading = target.closest("button")?.parentElement;
    if (!heading) return;
    const column = heading.cellIndex, body = table.tBodies[0];
    const value = (row) => Number(row.cells[column]?.dataset.value ?? row.cells[column]?.textContent.replace(/\D/g, "") ?? -1);
    body.append(...[...body.rows].sort((a, b) => (column ? value(b) - value(a) : value(a) - value(b))));
    table.querySelector("[aria-sort]").removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", column ? "descending" : "ascending");
  });
}
