// Stepping through a search's hits in a document. The server numbers them, and opens a long text at any of them.
import { showView } from "../documents/viewer.js";

const bar = document.getElementById("hits");
const count = Number(bar?.dataset.count);
let current = Number(bar?.dataset.current);

const marksOf = (hit) => [...document.querySelectorAll(`mark[data-hit="${hit}"]`)].filter((mark) => !mark.closest("summary"));

function show(hit) {
  current = hit;
  bar.querySelector("[role=status]").textContent = `Hit ${(hit + 1).toLocaleString("en")} of ${count.toLocaleString("en")}`;
  for (const mark of document.querySelectorAll("mark.current")) mark.classList.remove("current");
  const marks = marksOf(hit);
  for (const mark of marks) mark.classList.add("current");
  if (!marks.length) return;
  if (marks[0].closest(".document-text")) showView(marks[0].closest(".document"), "text");
  marks[0].closest("details")?.setAttribute("open", "");
  const { top, bottom } = marks[0].getBoundingClientRect();
  const inView = top > bar.getBoundingClientRect().bottom + 40 && bottom < innerHeight - 40;
  // Twice, since the blocks of a long text take their true heights only when they come into view.
  const scroll = () => marks[0].scrollIntoView({ block: inView ? "nearest" : "center", inline: "nearest" });
  scroll();
  setTimeout(scroll, 60);
}

bar?.addEventListener("click", ({ target }) => {
  if (!target.dataset.step) return;
  const hit = (current + Number(target.dataset.step) + count) % count;
  if (marksOf(hit).length) return show(hit);
  const address = new URL(location);
  address.searchParams.delete("top");
  address.searchParams.set("hit", hit);
  location.replace(address);
});

if (bar && !new URLSearchParams(location.search).has("top")) show(current);
