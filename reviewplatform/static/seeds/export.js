// Pruning a model's terms. The choices travel in two fields, since a form may have only so many.
const form = document.getElementById("form");
const boxes = [...document.querySelectorAll("#terms input")];
const [struck, kept] = ["struck", "kept"].map((name) => new Set(form.elements[name].value.split(/\r?\n/).filter(Boolean)));

function draw() {
  const kinds = new Set(["word", ...new FormData(form).getAll("include")]);
  for (const box of boxes) {
    // As on the server, a word takes with it the subjects and phrases that hold it.
    const inherited = box.value.replace(/^subject:/, "").split(" ").some((part) => part !== box.value && struck.has(part));
    box.disabled = inherited;
    box.checked = !inherited && !struck.has(box.value) && (kinds.has(box.parentElement.dataset.kind) || kept.has(box.value));
  }
  form.elements.struck.value = [...struck].join("\n");
  form.elements.kept.value = [...kept].join("\n");
  const ticked = boxes.filter((box) => box.checked).length;
  document.getElementById("ticked").textContent = `${ticked.toLocaleString("en")} of ${boxes.length.toLocaleString("en")} are ticked.`;
}

document.getElementById("terms").addEventListener("change", ({ target }) => {
  (target.checked ? struck : kept).delete(target.value);
  (target.checked ? kept : struck).add(target.value);
  draw();
});
document.getElementById("find").addEventListener("input", ({ target }) => {
  const sought = target.value.trim().toLowerCase();
  // Terms are stems, so a whole word finds the term that it begins with.
  const matches = (term) => term.includes(sought) || (term.length > 2 && sought.startsWith(term.replace(/i$/, "")));
  for (const box of boxes) box.parentElement.hidden = !matches(box.value.toLowerCase());
});
form.addEventListener("change", draw);
draw();
