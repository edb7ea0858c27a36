// Beside a document: the words selected in it become a rule.
import { call } from "../api.js";

const form = document.getElementById("rule-panel"), notice = form.querySelector(".notice");
const { phrase, base } = form.elements;
const WORD = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]/u;

// Half a word would find nothing, so a selection grows to whole words.
function selectedWords(range) {
  const { startContainer: first, endContainer: last } = range;
  let text = getSelection().toString();
  for (let at = range.startOffset - 1; WORD.test(text[0]) && WORD.test(first.data?.[at] ?? ""); at--) text = first.data[at] + text;
  for (let at = range.endOffset; WORD.test(text.at(-1)) && WORD.test(last.data?.[at] ?? ""); at++) text += last.data[at];
  return text.trim().replace(/\s+/g, " ");
}

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  if (selection.isCollapsed || !document.querySelector(".document")?.contains(selection.anchorNode)) return;
  phrase.value = selectedWords(selection.getRangeAt(0));
});

if ([...base.options].some((option) => option.value === sessionStorage.ruleBase)) base.value = sessionStorage.ruleBase;

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  sessionStorage.ruleBase = base.value;
  try {
    const saved = await call(base.value, { phrase: phrase.value, weight: Number(event.submitter.value) });
    const link = Object.assign(document.createElement("a"), { href: base.selectedOptions[0].dataset.page, textContent: saved.name });
    const hits = saved.assessment?.rules.at(-1).hits;
    notice.replaceChildren(`Added as rule ${saved.rules.length} of `, link, hits === undefined ? "." : `. Hits: ${hits.toLocaleString("en")}.`);
    notice.className = "notice success";
    phrase.value = "";
  } catch (failure) {
    notice.textContent = failure.message;
    notice.className = "notice error";
  }
  notice.hidden = false;
});
