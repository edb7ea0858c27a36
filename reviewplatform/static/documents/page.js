// A document's own page: the counts of its highlight lists, and their key.
import { nextMark } from "./highlight.js";
import { listCounts, listedMarks } from "./lists.js";

const root = document.querySelector(".document");
const counts = Object.assign(document.createElement("nav"), { className: "lists", ariaLabel: "Highlight lists" });

function draw() {
  counts.replaceChildren(...listCounts(root));
  counts.hidden = !counts.firstChild;
  if (localStorage.keys !== "off") counts.firstChild?.insertAdjacentHTML("beforeend", '<span class="push muted">Next hit <kbd>L</kbd></span>');
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || localStorage.keys === "off") return;
  if (event.key.toLowerCase() === "l") nextMark(root, listedMarks(root));
});
root.addEventListener("htmx:afterSettle", draw);
root.querySelector("header").append(counts);
draw();
