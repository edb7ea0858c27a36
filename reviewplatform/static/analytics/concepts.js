// The Concepts page: Enter searches, and the list to copy follows the ticked terms.

document.getElementById("concept")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});

document.addEventListener("change", ({ target }) => {
  if (target.name === "lacking") target.form.requestSubmit();
  if (!target.closest("#terms")) return;
  const ticked = [...document.querySelectorAll("#terms :checked")];
  document.getElementById("chosen-terms").value = ticked.map((box) => box.value).join("\n");
});
