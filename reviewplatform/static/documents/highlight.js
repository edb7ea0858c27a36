// Marking words in a drawn document.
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
    const text = part.textContent;
    const pieces = [];
    let end = 0;
    for (const found of text.matchAll(anyWord)) {
      if (marks.length >= MOST_MARKS) break;
      marks.push(Object.assign(document.createElement("mark"), { textContent: found[0] }));
      pieces.push(text.slice(end, found.index), marks.at(-1));
      end = found.index + found[0].length;
    }
    if (pieces.length) part.replaceChildren(...pieces, text.slice(end));
  }
  return marks;
}
