// The counts of a document's standing highlights, and stepping through them. The server has made the marks.
import { element } from "../elements.js";
import { nextMark } from "./highlight.js";

const MOST_MARKS = 500;
const TERMS_SHOWN = 12;

export const listedMarks = (root) => [...root.querySelectorAll("mark[data-list]")];

/** A row for each list that has a hit in `root`: its name, then its terms. Each is a button to its next hit. */
export function listCounts(root) {
  const button = (marks, cut, ...label) => {
    const properties = { type: "button", className: marks[0].className, onclick: () => nextMark(root, marks) };
    return element("button", properties, ...label, element("b", {}, `${marks.length}${cut ? "+" : ""}`));
  };
  const rows = [...Map.groupBy(listedMarks(root), (mark) => mark.dataset.list)].sort().map(([name, marks]) => {
    const terms = [...Map.groupBy(marks, (mark) => mark.dataset.term)];
    const cut = terms.some(([, found]) => found.length >= MOST_MARKS);
    const named = terms.filter(([term]) => terms.length > 1 || `${term}s` !== name); // "Phone numbers" says it already.
    const buttons = named.slice(0, TERMS_SHOWN).map(([term, found]) => button(found, found.length >= MOST_MARKS, term));
    const more = terms.length > TERMS_SHOWN ? [`and ${terms.length - TERMS_SHOWN} more`] : [];
    return element("div", { className: "row" }, button(marks, cut, element("i", {}, marks[0].dataset.sign), name), ...buttons, ...more);
  });
  if (rows.length && root.querySelector(".document-text [hx-get]")) rows.push(element("p", { className: "muted" }, "In the text shown so far. It goes on."));
  return rows;
}
