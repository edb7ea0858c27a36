// Marks in a drawn document. Each is a <mark>, and they may nest. The server makes those of a search (`data-hit`) and
// of highlight lists (`.listed`) with the index's own matching; the model's words are added here, within them.
import { showView } from "./viewer.js";

const MOST_MARKS = 2000;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}]/u;

function pattern(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return UNSPACED.test(word) ? literal : `(?<![\\p{L}\\p{N}])${literal}(?![\\p{L}\\p{N}])`;
}

/** Wraps each of the words in a <mark> wherever `root` has it, and returns the marks in reading order. */
export function highlight(root, words) {
  if (!words.length) return [];
  const anyWord = new RegExp(words.map(pattern).join("|"), "giu");
  const marks = [];
  for (const part of root.querySelectorAll("h2[data-searched], [data-searched] :is(.prose, td)")) {
    if (marks.length >= MOST_MARKS) break;
    for (const node of textsOf(part)) {
      const text = node.data;
      const pieces = [];
      let end = 0;
      for (const found of text.matchAll(anyWord)) {
        if (marks.length >= MOST_MARKS) break;
        marks.push(Object.assign(document.createElement("mark"), { textContent: found[0] }));
        pieces.push(text.slice(end, found.index), marks.at(-1));
        end = found.index + found[0].length;
      }
      if (pieces.length) node.replaceWith(...pieces, text.slice(end));
    }
  }
  return marks;
}

function textsOf(node) {
  return node.nodeType === Node.TEXT_NODE ? [node] : [...node.childNodes].flatMap(textsOf);
}

/** Brings into view the one of `marks` after the current one, even from another view or a folded header. */
export function nextMark(root, marks) {
  const next = marks[(marks.findIndex((mark) => mark.matches(".current")) + 1) % marks.length];
  if (!next) return;
  for (const shown of root.querySelectorAll("mark.current")) shown.classList.remove("current");
  if (next.closest(".document-text")) showView(root, "text");
  next.closest("details")?.setAttribute("open", "");
  next.classList.add("current");
  next.scrollIntoView({ block: "center" });
}
