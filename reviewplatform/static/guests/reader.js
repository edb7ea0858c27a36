const LINKS = { ArrowLeft: "prev", ArrowRight: "next" };

document.addEventListener("keydown", (event) => {
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  // Moving on would lose a reason that is half written.
  if (modified || event.target.closest("textarea") || document.getElementById("reason")?.value) return;
  if (LINKS[event.key]) document.querySelector(`a[rel="${LINKS[event.key]}"]`)?.click();
});
